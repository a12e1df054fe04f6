import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { snapshot, start, utf16 } from './helpers.mjs'

const lines = (...all) => `${all.join('\n')}\n`

/** `after` has the files that must change; `null` for one that must go. A dry run and an undo leave `before`. */
async function changes(t, tool, input, before, after) {
  const { ok, cwd, read, path } = await start(t, { files: before })
  const original = snapshot(cwd)
  await ok(tool, { ...input, dry_run: true })
  assert.deepEqual(snapshot(cwd), original)
  const reply = await ok(tool, input)
  for (const [name, text] of Object.entries({ ...before, ...after }))
    assert.equal(fs.existsSync(path(name)) ? read(name) : null, text && text.toString())
  await ok('undo_edit')
  assert.deepEqual(snapshot(cwd), original)
  return reply
}

/** In `files`, `«a|b»` is `a` that must become `b`. */
function movesFile(
  t,
  source,
  destination,
  files,
  moved = (name) => name.replace(new RegExp(`^${source}(?=/|$)`), destination),
) {
  const version = (side) =>
    Object.entries(files).map(([name, text]) => [name, text.replace(/«([^|]*)\|([^»]*)»/g, side)])
  const after = version('$2').flatMap(([name, text]) => [
    [name, null],
    [moved(name), text],
  ])
  return changes(t, 'move_file', { source, destination }, Object.fromEntries(version('$1')), Object.fromEntries(after))
}

const movesSymbol = (t, file_path, name, to, before, after) =>
  changes(t, 'edit_symbol', { file_path, name, action: 'move', to }, before, after)

test('a file moves with its imports, each in its own style', async (t) => {
  const reply = await movesFile(t, 'src/lib/a.ts', 'src/core/deep/z.ts', {
    'tsconfig.json':
      '{ "compilerOptions": { "paths": { "@/*": ["./src/*"], "#a": ["./src/«lib/a|core/deep/z».ts"] } } }',
    'src/lib/a.ts': lines(
      "import { b } from '«./b.js|../../lib/b.js»'",
      "import '«./a.css|../../lib/a.css»'",
      "import '«./unbuilt|../../lib/unbuilt»'",
      "import '@/lib/b'",
      "import '«..|../..»'",
    ),
    'src/lib/a.css': '',
    'src/lib/b.ts': lines('export * from "«./a|../core/deep/z»"', "const a = '«./a|../core/deep/z»'"),
    'src/index.ts':
      "import type { A } from '«@/lib/a|@/core/deep/z»'\r\nimport('«./lib/a.js|./core/deep/z.js»'); require('«./lib/a|./core/deep/z»')\r\nimport '#a'\r\n",
    'src/A.vue': lines("<script setup>import a from '«./lib/a|./core/deep/z»'</script>"),
    'src/other/a.ts': '',
    'src/other/c.ts': lines("import './a'"),
  })
  assert.match(reply, /^Changed 5 files[^]*Moved src\/lib\/a.ts to src\/core\/deep\/z.ts/)
})

test('a plain move names the importers that it breaks, and one that cannot be mended is refused', async (t) => {
  const files = {
    'a.ts': '',
    'b.ts': "import './a'\n",
    'c.ts': '// a\n',
    'm.py': '',
    'n.py': 'import m\n',
    'g/a.go': 'package g\n',
  }
  const { ok, refused } = await start(t, { files })
  assert.match(
    await refused('move_file', { source: 'm.py', destination: 'my-m.py', update_imports: true }),
    /no Python import can name/,
  )
  assert.match(
    await refused('move_file', { source: 'g/a.go', destination: 'h/a.go', update_imports: true }),
    /another package/,
  )
  assert.match(
    await refused('move_file', { source: 'a.ts', destination: 'z.ts', update_imports: true, copy: true }),
    /not for a copy/,
  )
  assert.match(
    await ok('move_file', { source: 'a.ts', destination: 'z.ts', update_imports: false }),
    /^Moved a.ts to z.ts\n--- This breaks the imports of b.ts\./,
  )
})

test('a definition takes its imports along, and its importers follow', (t) =>
  movesSymbol(
    t,
    'src/a.ts',
    'under',
    'src/path/b.ts',
    {
      'src/a.ts': lines(
        'import fs, { type Stats } from "node:fs";',
        'import { join, sep } from "./os.js";',
        '',
        'const BASE = sep;',
        'interface Name { text: string }',
        '',
        '/** Doc. */',
        'export function under(name: Name): Stats;',
        'export function under(name: Name) { return fs.statSync(join(BASE, name.text)); } // Why.',
        '',
        'export const other: Name = { text: BASE };',
      ),
      'src/os.ts': lines('export const join = 1, sep = 2'),
      'src/index.ts': lines("export * from './a'", "export { under as below } from './a'"),
      'src/c.ts': lines(
        'import {',
        '  under,',
        '  other,',
        "} from './a'",
        "import * as a from './a'",
        'under(other, a.other)',
      ),
      'src/d.ts': lines("import * as a from './a'", 'a.under()'),
    },
    {
      'src/a.ts': lines(
        'import { sep } from "./os.js";',
        '',
        'export const BASE = sep;',
        'export interface Name { text: string }',
        '',
        'export const other: Name = { text: BASE };',
      ),
      'src/path/b.ts': lines(
        'import fs from "node:fs";',
        'import type { Stats } from "node:fs";',
        'import { join } from "../os.js";',
        'import { BASE } from "../a.js";',
        'import type { Name } from "../a.js";',
        '',
        '/** Doc. */',
        'export function under(name: Name): Stats;',
        'export function under(name: Name) { return fs.statSync(join(BASE, name.text)); } // Why.',
      ),
      'src/index.ts': lines(
        "export * from './a'",
        "export { under } from './path/b'",
        "export { under as below } from './path/b'",
      ),
      'src/c.ts': lines(
        'import {',
        '  other,',
        "} from './a'",
        "import { under } from './path/b'",
        "import * as a from './a'",
        'under(other, a.other)',
      ),
      'src/d.ts': lines("import { under } from './path/b'", 'under()'),
    },
  ))

test('a definition moves into a file that used it, which keeps its encoding', (t) =>
  movesSymbol(
    t,
    'a.ts',
    'Base',
    'b.ts',
    {
      'a.ts': lines('export class Base {', '}', 'export const make = () => new Base()'),
      'b.ts': utf16("import { Base } from './a'\r\nimport 'x'\r\n\r\nclass Top extends Base {}\r\n"),
      'c.ts': lines("const { Base } = await import('./a')"),
    },
    {
      'a.ts': lines(
        "import { Base } from './b'",
        "export { Base } from './b'",
        '',
        'export const make = () => new Base()',
      ),
      'b.ts': utf16("import 'x'\r\n\r\nexport class Base {\r\n}\r\n\r\nclass Top extends Base {}\r\n"),
    },
  ))

test('Python: a definition, with imports for the type checker', (t) =>
  movesSymbol(
    t,
    'shop/a.py',
    'total',
    'shop/sums.py',
    {
      'shop/__init__.py': lines('from .a import rate, total'),
      'shop/cart.py': lines('class Cart: pass'),
      'shop/a.py': lines(
        '"""Doc."""',
        'from __future__ import annotations',
        'import math',
        'import typing as t',
        '',
        'if t.TYPE_CHECKING:',
        '    from .cart import Cart',
        '',
        'rate = 2',
        '',
        '',
        '@t.final',
        'def total(cart: Cart):',
        '    return math.ceil(rate)',
      ),
      'main.py': lines(
        'from shop import a',
        '',
        'def f():',
        '    from shop.a import total as sum_of',
        '    return a.total(a.rate)',
      ),
    },
    {
      'shop/__init__.py': lines('from .a import rate', 'from .sums import total'),
      'shop/a.py': lines(
        '"""Doc."""',
        'from __future__ import annotations',
        'import typing as t',
        '',
        'if t.TYPE_CHECKING:',
        '    pass',
        '',
        'rate = 2',
      ),
      'shop/sums.py': lines(
        'from __future__ import annotations',
        'import math',
        'import typing as t',
        'from .a import rate',
        'from typing import TYPE_CHECKING',
        '',
        'if TYPE_CHECKING:',
        '    from .cart import Cart',
        '',
        '',
        '@t.final',
        'def total(cart: Cart):',
        '    return math.ceil(rate)',
      ),
      'main.py': lines(
        'from shop import a',
        'from shop.sums import total',
        '',
        'def f():',
        '    from shop.sums import total as sum_of',
        '    return total(a.rate)',
      ),
    },
  ))

test('a move that would change what the code means is refused', async (t) => {
  const files = {
    'a.ts': lines(
      'let count = 0',
      'export function bump() { count++ }',
      'export class Base {}',
      'export class Top extends Base {}',
      'new Top()',
      'export const ask = () => fetch("")',
      'export const one = 1, two = count',
    ),
    'b.ts': lines('export const fetch = 1, Base = 2'),
    'a.py': lines(
      'RATE = 1',
      'def tax(): return RATE',
      'def total(): return tax()',
      'class A:',
      '    def f(self): pass',
    ),
    'x.py': lines('import y'),
    'y.py': lines('import z'),
    'z.py': '',
    'w.py': lines('import x', 'def far(): return x'),
    'a.go': lines('package a', 'func f() {}'),
  }
  const { refused, cwd } = await start(t, { files })
  const before = snapshot(cwd)
  const cases = [
    ['a.ts', 'bump', 'c.ts', /assigns to 'count'/],
    ['a.ts', 'count', 'c.ts', /a.ts:2 assigns/],
    ['a.ts', 'Top', 'c.ts', /needs Base.*fail to load/],
    ['a.ts', 'ask', 'b.ts', /'fetch' means something else at b.ts:1/],
    ['a.ts', 'Base', 'b.ts', /'Base' means something else/],
    ['a.ts', 'one', 'c.ts', /and other names/],
    ['a.ts', 'ask', 'c.py', /another TypeScript file/],
    ['a.py', 'tax', 'b.py', /needs RATE/],
    ['a.py', 'A.f', 'b.py', /top-level/],
    ['a.go', 'f', 'b.go', /JavaScript, TypeScript and Python/],
    ['w.py', 'far', 'z.py', /z.py would import x.py, whose own imports lead back/],
    ['a.ts', 'ask', undefined, /needs to/],
  ]
  for (const [file_path, name, to, why] of cases)
    assert.match(await refused('edit_symbol', { file_path, name, action: 'move', to }), why)
  assert.deepEqual(snapshot(cwd), before)
})

test('a definition is not parted from what it needs to load or to stay current', async (t) => {
  const files = {
    'a.mjs': lines(
      'export class Base {}',
      'export const table = {}',
      'table.key = 1',
      'let n = 0',
      'export function set() { [n] = [2] }',
      'export const get = () => n',
    ),
    'b.mjs': lines("import './x.css'", "import { Top } from './c.mjs'"),
    'c.mjs': lines("import { Base } from './a.mjs'", 'export class Top extends Base {}'),
    'v.tsx': lines('export const View = () => <b />'),
    'p/__init__.py': '',
    'p/x/__init__.py': lines('from .a import f'),
    'p/x/a.py': lines('def f(): pass'),
    'p/x/u.py': '',
    'p/b.py': lines('from .x.u import U'),
    'g.py': lines('n = 0', 'def inc():', '    global n', '    n += 1', 'def get(): return n', 'A = 1; B = 2'),
  }
  const { refused } = await start(t, { files })
  const cases = [
    ['a.mjs', 'Base', 'b.mjs', /c.mjs needs 'Base' while it loads/],
    ['a.mjs', 'table', 'z.mjs', /a.mjs:3 goes on to set/],
    ['a.mjs', 'set', 'z.mjs', /assigns to 'n'/],
    ['v.tsx', 'View', 'z.ts', /has JSX/],
    ['p/x/a.py', 'f', 'p/b.py', /lead back/],
    ['g.py', 'get', 'z.py', /only have a copy/],
    ['g.py', 'A', 'z.py', /shares a line/],
  ]
  for (const [file_path, name, to, why] of cases)
    assert.match(await refused('edit_symbol', { file_path, name, action: 'move', to }), why)
})

test("a file's header, its being a module and its package's exports stay", async (t) => {
  await movesSymbol(
    t,
    'a.ts',
    'x',
    'i.ts',
    {
      'a.ts': lines('// Copyright Us', 'export const x = 1'),
      'all.ts': lines("export * from './a'"),
      'i.ts': lines("export { x } from './all'"),
    },
    {
      'a.ts': lines('// Copyright Us', 'export {}'),
      'all.ts': lines("export * from './a'", "export { x } from './i'"),
      'i.ts': lines('export const x = 1'),
    },
  )
  await movesSymbol(
    t,
    'index.js',
    'f',
    'b.js',
    { 'package.json': '{ "type": "module" }', 'index.js': lines("'use client'", 'export function f() {}') },
    {
      'index.js': lines("'use client'", '', "export { f } from './b.js'"),
      'b.js': lines("'use client'", '', 'export function f() {}'),
    },
  )
  await movesSymbol(
    t,
    'a.py',
    'f',
    'b.py',
    { 'a.py': lines('from math import *', 'def f(): return sqrt(2)') },
    { 'a.py': lines('from math import *'), 'b.py': lines('from math import *', '', '', 'def f(): return sqrt(2)') },
  )
})

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { rows, scratch, snapshot, start, utf16 } from './helpers.mjs'
import { renames } from './renaming.mjs'

test('TypeScript: scopes, aliases, re-exports, namespaces, shorthands and tsconfig paths', async (t) => {
  const reply = await renames(
    t,
    { name: 'load', new_name: 'fetchAll', file_path: 'src/lib.ts' },
    {
      'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
      'src/lib.ts':
        'export function «load»(): void\nexport function «load»(n?: number) { return n ? «load»() : { «load|load: fetchAll» } }\nconst inner = (load: number) => load // load\n',
      'src/index.ts':
        "export * from './lib.js'\nexport * as lib from './lib'\nexport { «load» as start } from './lib'\n",
      'src/a.ts':
        "import { «load», lib, start } from '@/index'\n«load»(lib.«load», start, 'load', `${«load»}`)\nexport { «load» }\ntype T = typeof import('./lib').«load»\n",
      'src/b.ts':
        "import * as all from './a'\nimport { «load» as other } from './lib'\nconst { «load|fetchAll: load» } = all\nload(other, all.«load», window.thing.‹load›)\n",
      'src/c.ts': "const { «load» } = await import('./lib')\nexport default «load»\n",
      'src/own.ts': 'export const load = 1\nclass K { load() {} }\n',
      'src/uses-own.ts': "import { load } from './own'\nload\n",
      'README.md': 'Call load.\n',
    },
  )
  assert.match(
    reply,
    /in strings: src\/a.ts:2\n.*in comments: src\/lib.ts:3\n.*other kinds of file: README.md:1\n.*another definition: /,
  )
})

test('with several definitions only what is certain changes, and the rest is listed', async (t) => {
  const reply = await renames(
    t,
    { name: 'A.save', new_name: 'store' },
    {
      'a.py':
        'class A:\n    def «save»(self): self.«save»()\nclass B:\n    def save(self): self.save()\nA.«save»(thing)\nthing.‹save›()\n',
    },
  )
  assert.match(reply, /1 place is in doubt.*\n.*\na.py:6: thing.save\(\)\n.*"also":\["a.py:6"\]/)
  await renames(
    t,
    { name: 'init', new_name: 'start', file_path: 'a.c' },
    {
      'a.c': 'static void «init»(void) {}\nvoid a(void) { «init»(); s.init(); }\n',
      'b.c': 'static void init(void) {}\n',
    },
  )
})

test('a collision, a bad name or an unclear choice is refused, and nothing changes', async (t) => {
  const files = {
    'a.tsx':
      'export function one() { return alert }\nexport const taken = 1\nexport const Tag = () => <Tag/>\nexport function twice() {}\n',
    'b.ts': "import { one } from './a'\nfunction f(inner: number) { return one() }\nexport function twice() {}\n",
    'c.ts': 'export const sibling = 1\n',
    'index.ts': "export * from './a'\nexport * from './c'\n",
    'r.rb': 'LIMIT = 1\ndef other = 1\ndef sum\n  mine = 2\n  mine + other\nend\n',
    'k.go': 'package k\nfunc Go() {}\nfunc use() { local := 1; Go(); _ = local }\n',
  }
  const { refused, ok, cwd } = await start(t, { files })
  const before = snapshot(cwd)
  const cases = [
    ['one', 'taken', /a.tsx:2.*already defined/],
    ['one', 'inner', /b.ts:2/],
    ['one', 'alert', /would hide/],
    ['one', 'sibling', /index.ts.*already exported/],
    ['Tag', 'tag', /JSX/],
    ['one', 'a b', /identifiers/],
    ['one', 'class', /keywords/],
    ['twice', 'x', /2 definitions.*file_path/],
    ['none', 'x', /not found/],
    ['LIMIT', 'limit', /capital/],
    ['Go', 'use', /already defined/],
    ['Go', 'local', /k.go:3.*in a scope where/],
  ]
  for (const [name, new_name, why] of cases) assert.match(await refused('rename_symbol', { name, new_name }), why)
  assert.match(await refused('rename_symbol', { name: 'mine', at: 'r.rb:4', new_name: 'other' }), /r.rb:5.*would hide/)
  assert.match(await ok('rename_symbol', { name: 'one', new_name: 'two', dry_run: true }), /^Would change 2 files/)
  assert.deepEqual(snapshot(cwd), before)
})

test('the default scope is the repository, never the home folder, and encodings are kept', async (t) => {
  const HOME = scratch({
    'repo/.git/HEAD': '',
    'repo/lib/a.py': utf16('def f(): pass\r\n'),
    'repo/main.py': 'from lib.a import f\n',
    'elsewhere.py': 'f()\n',
  })
  const { ok, refused, read } = await start(t, { cwd: HOME, env: { HOME } })
  assert.match(await refused('rename_symbol', { name: 'f', new_name: 'g' }), /home folder.*narrower/)
  assert.match(await refused('replace_in_files', { pattern: 'f', replacement: 'g' }), /home folder.*narrower/)
  await ok('rename_symbol', { name: 'f', new_name: 'g', file_path: 'repo/lib/a.py' })
  assert.deepEqual(
    [read('repo/main.py'), read('elsewhere.py'), read('repo/lib/a.py')],
    ['from lib.a import g\n', 'f()\n', utf16('def g(): pass\r\n').toString()],
  )
})

test('find_references marks the uses of another definition', async (t) => {
  const files = {
    'a.ts': 'export function run() {}\n',
    'b.ts': "import { run } from './a'\nrun()\nfunction f(run) {\n  run()\n}\n",
    'c.py': 'from subprocess import run\n',
    'd.ts': 'export const run = 1\n',
  }
  const reply = await (await start(t, { files })).ok('find_references', { symbol: 'run' })
  assert.deepEqual(
    rows(reply).map((row) => /\[of (.*?)\]/.exec(row)?.[1]),
    [undefined, undefined, undefined, 'b.ts:3', 'b.ts:3', 'a package', 'd.ts:1'],
  )
  assert.match(reply, /another definition than the one at a.ts:1/)
})

test("a library's member stays where ours wraps or overrides it", async (t) => {
  await renames(
    t,
    { name: 'Stack.push', new_name: 'add' },
    {
      'a.ts': 'class Stack { «push»(x) { this.items.push(x) }\n items = [] }\nnew Stack().«push»(1)\nstack.‹push›(1)\n',
    },
  )
  const files = {
    'a.py': 'from threading import Thread\nclass Job(Thread):\n    def ‹«start»›(self): super().start()\n',
  }
  assert.match(await renames(t, { name: 'Job.start', new_name: 'begin' }, files), /overrides a library's member/)
})

test('also takes unknown lines, in the same call or a second one', async (t) => {
  const text =
    'class Door:\n    def close(self): pass\nclass Shop:\n    def close(self): pass\none.close()\ntwo.close()\nthree.close()\n'
  const { ok, refused, read } = await start(t, { files: { 'a.py': text, 'a.md': 'Call close.\n' } })
  const input = { name: 'Door.close', new_name: 'shut' }
  assert.match(await refused('rename_symbol', { ...input, also: ['a.py:1'] }), /a.py:1, which does not have 'close'/)
  assert.match(await refused('rename_symbol', { ...input, also: ['a.py'] }), /also takes path:line/)
  assert.match(
    await ok('rename_symbol', { ...input, also: ['a.py:5'], leave_rest: true }),
    /Left to you: a.py:6, a.py:7/,
  )
  assert.match(await refused('rename_symbol', { ...input, name: 'close', also: ['a.py:6'] }), /Both 'close' and 'shut'/)
  assert.match(await ok('rename_symbol', { ...input, also: ['a.py:6', 'a.md:1'] }), /in 2 places/)
  assert.deepEqual(read('a.py').match(/shut|close/g), ['shut', 'close', 'shut', 'shut', 'close'])
  assert.equal(read('a.md'), 'Call shut.\n')
})

test('find_references lists one symbol, then the unknown, and at goes to a definition', async (t) => {
  const files = {
    'a.py': 'class Door:\n    def close(self, now):\n        return now\nclass Shop:\n    def close(self): pass\n',
    'b.py':
      'import os\nfrom a import Door, Shop\nthing.close()\ndoor = Door()\ndoor.close(now=1)\nShop().close()\nos.close(1)\n',
  }
  const { ok, refused } = await start(t, { files })
  const reply = await ok('find_references', { symbol: 'Door.close' })
  assert.deepEqual(
    rows(reply).map((row) => row.split(': ')[0]),
    ['a.py:2 definition in Door', 'b.py:5 call', 'b.py:3 call [unknown]'],
  )
  assert.match(reply, /Not listed: 3 uses of other symbols/)
  assert.equal(await ok('find_references', { symbol: 'close', at: 'b.py:5' }), reply)
  assert.deepEqual(
    rows(await ok('find_references', { symbol: 'now', at: 'b.py:5:12' })).map((row) => row.split(' ')[0]),
    ['a.py:2', 'a.py:3', 'b.py:5'],
  )
  assert.match(await ok('read_symbol', { symbols: 'close', at: 'b.py:6' }), /^=== 5:5:a.py ===/)
  assert.match(
    await ok('read_symbol', { symbols: 'now', at: 'a.py:3' }),
    /^=== 2:2:a.py ===\n {4}def close\(self, now\):\n/,
  )
  const failures = {
    'b.py:3': /unknown/,
    'b.py:7': /outside the workspace/,
    'b.py:4': /It is on line [35]/,
    'b.py:99': /has 7 lines/,
    'c.py:1': /not found/,
  }
  for (const [at, why] of Object.entries(failures))
    assert.match(await refused('read_symbol', { symbols: 'close', at }), why)
})

test('a name that a visitor puts together is flagged', async (t) => {
  const source =
    'class Visitor:\n    def visit(self, node): getattr(self, f"visit_{type(node).__name__}")()\n    def visit_Add(self): pass\nclass Add: pass\n'
  const { refused } = await start(t, { files: { 'a.py': source } })
  assert.match(
    await refused('rename_symbol', { name: 'visit_Add', new_name: 'on_add', dry_run: true }),
    /at run time here:\na.py:2/,
  )
  assert.match(
    await refused('rename_symbol', { name: 'Add', new_name: 'Sum', dry_run: true }),
    /at run time here:\na.py:3/,
  )
})

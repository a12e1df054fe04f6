// Replies that save a model from a wrong belief or a needless call.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { headers, start, undoId } from './helpers.mjs'

test('a name can start with its module, and source comes before what was built from it', async (t) => {
  const files = {
    'src/pkg/utils.py': 'def echo(): pass\nclass K:\n    def m(self): pass\n',
    'src/pkg/other.py': 'def echo(): pass\n',
    'src/eval.rs': 'fn run() {}\n',
    'lib/a.js': 'function parse() {}\n',
    'lib/a.d.ts': '',
    'src/deep/a.ts': 'function parse() {}\n',
  }
  const { ok, refused } = await start(t, { files })
  const found = async (symbols) => headers(await ok('read_symbol', { symbols }))
  assert.deepEqual(await found(['pkg.utils.echo', 'utils.K.m', 'crate::eval::run']), [
    '1:1:src/pkg/utils.py',
    '3:3:src/pkg/utils.py',
    '1:1:src/eval.rs',
  ])
  assert.deepEqual(await found('parse'), ['1:1:src/deep/a.ts', '1:1:lib/a.js'])
  for (const symbols of ['eval.echo', 'wrong.utils.echo'])
    assert.match(await refused('read_symbol', { symbols }), /not found/)
  assert.equal(
    await refused('read_file', { path: 'pkg/utils.py' }),
    'File not found: pkg/utils.py\n--- That name is at: src/pkg/utils.py',
  )
})

test('a code pattern matches inside Rust macros, and names the calls that did not fit', async (t) => {
  const source = (more) =>
    `fn f(a: u8) {}\nfn g() { f(1${more}); assert_eq!(f(2${more}), vec![f(m!(3)${more})], "f(4)"); f!(5); t!(f!(6));\nlib::f(7); }\n`
  const { ok, read } = await start(t, { files: { 'a.rs': source('') } })
  const reply = await ok('replace_in_files', { pattern: 'f($A)', replacement: 'f($A, 0)', mode: 'ast' })
  assert.equal(read('a.rs'), source(', 0'))
  assert.match(reply, /--- 1 other call of that name did not fit the pattern: a.rs:3\n/)
})

test("an edit that breaks Python's indentation says so, and valid layouts do not", async (t) => {
  const { ok } = await start(t)
  const valid =
    'def f(a,\n  b):  # c\n\tx = """\n  s:\n""" + \\\n  f"{a:>{b}}"\n# c\n\n\tif a: pass\n\treturn {\n\t\t1:\n\t2}\nx = 1 \\\n  # c\nclass K:\n  y = 1\n'
  assert.doesNotMatch(await ok('write_file', { path: 'valid.py', content: valid }), /syntax error/)
  for (const [index, [content, line]] of [
    ['def f():\n    a = 1\nx = 1\n    return a\n', 4],
    ['def f():\npass\n', 2],
    ['if a:\n    b\n  c\n', 3],
    ['a = 1\nif a:\n', 2],
  ].entries()) {
    assert.match(
      await ok('write_file', { path: `${index}.py`, content }),
      new RegExp(`syntax error.*\\b${line}\\b`),
      content,
    )
  }
})

test('an undo that must wait for later changes names them', async (t) => {
  const { ok, refused } = await start(t)
  const [first, second] = [
    await ok('write_file', { path: 'a', content: '1' }),
    await ok('write_file', { path: 'a', content: '2' }),
  ].map(undoId)
  assert.ok(
    (await refused('undo_edit', { id: first })).includes(
      `Later changes, newest first: ${second} (a). Undo those first.`,
    ),
  )
})

test('a pattern that is a Rust macro captures whole arguments', async (t) => {
  const source = (...pairs) => `fn g() { ${pairs.map((pair) => `same!(${pair});`).join(' ')} same(1, 2); }\n`
  const { ok, read } = await start(t, { files: { 'a.rs': source('a, b', 'x.len(), vec![3]') } })
  await ok('replace_in_files', { pattern: 'same!($A, $B)', replacement: 'same!($B, $A)', mode: 'ast' })
  assert.equal(read('a.rs'), source('b, a', 'vec![3], x.len()'))
})

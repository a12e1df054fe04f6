// No write erases what the client has not seen.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { cli, inScript, rows, scratch, seeded, start, write } from './helpers.mjs'

const numbered = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('')
const body = (reply) => `${rows(reply).slice(1).join('\n')}\n`
const put = (path, content, more) => ['write_file', { path, content, ...more }]
const replace = (name, text) => ['edit_symbol', { file_path: 'a.py', name, action: 'replace', text }]

test('a file that was never read is replaced only by a call that says so', async (t) => {
  const { ok, refused, read } = await start(t, { files: { 'a.md': 'notes\n', empty: '', '.env': 'KEY=made-up\n' } })
  await ok('search_code', { pattern: 'notes' })
  for (let tries = 0; tries < 2; tries++) assert.match(await refused(...put('a.md', 'new\n')), /1: notes\n.*overwrite/)
  assert.match(await refused(...put('.env', 'A=1\n')), /1: KEY=\(hidden\)/)
  await ok(...put('empty', 'new\n'))
  await ok(...put('a.md', 'new\n', { mode: 'overwrite' }))
  await ok(...put('a.md', 'newer\n'))
  assert.equal(read('a.md'), 'newer\n')
})

test('scripts and the command line mean what they send', () => {
  const cwd = scratch({ a: 'old\n', b: 'old\n' })
  assert.equal(cli(cwd, ['write_file', 'a', '// ... existing code ...']).status, 0)
  assert.equal(inScript(cwd, `(await api.writeFile({ path: 'b', content: 'new' })).files[0].action`), 'edited')
})

test("a write from memory never loses another program's change, and passes once the file is read again", async (t) => {
  const [{ ok, call, read, cwd }, random] = [await start(t), seeded(23)]
  for (let round = 0; round < 60; round++) {
    const [name, lines] = [`f${round}`, Array.from({ length: 1 + random(12) }, (_, index) => `line ${index}\n`)]
    write(cwd, { [name]: lines.join('') })
    await ok('read_file', { path: name })
    const at = random(lines.length)
    const theirs = random([
      [at, 0, 'typed\n'],
      [at, 1, 'typed\n'],
      [at, 1],
      [lines.length, 0, 'typed\n'],
    ])
    write(cwd, { [name]: lines.toSpliced(...theirs).join('') })
    const [mine, mode] = [`${lines.join('')}mine\n`, random([undefined, 'overwrite'])]
    assert.match((await call(...put(name, mine, { mode }))).text, /has changed since it was shown/, `${theirs}`)
    assert.equal(read(name), lines.toSpliced(...theirs).join(''))
    await ok('read_file', { path: name })
    await ok(...put(name, mine))
  }
})

test('a file that was read in pages, edited and moved is known whole, and one read in part is not', async (t) => {
  const text = numbered(100, (index) => `v${index} = ${index}`)
  const { ok, refused, read } = await start(t, { files: { a: text, long: `${'x'.repeat(30_000)}\n` } })
  await ok('read_file', { path: 'a', length: 50 })
  assert.match(await refused(...put('a', 'v\n', { mode: 'overwrite' })), /only in part.*\n.* 50 lines in all:\n51: v50/)
  await ok('read_file', { path: 'a', offset: 51 })
  await ok('search_replace', { file_path: 'a', old_string: 'v7 = 7\n', new_string: 'v7 = 8\nw = 0\n' })
  await ok('move_file', { source: 'a', destination: 'b' })
  await ok(...put('b', 'v\n'))
  assert.equal(read('b'), 'v\n')
  assert.match(await refused(...put('long', body(await ok('read_file', { path: 'long' })))), /only in part/)
  await ok(...put('long', 'y\n', { force: true }))
})

test('a definition is not replaced over lines that changed or were left out', async (t) => {
  const source = 'def a():\n    # why\n    return 1\n\ndef b():\n    return 2\n\ndef c():\n    return 3\n'
  const { ok, refused, read, cwd } = await start(t, { files: { 'a.py': source } })
  await ok('read_symbol', { symbols: 'a', optimize: true })
  assert.match(await refused(...replace('a', 'def a():\n    return 10')), /only in part[^]*2: {5}# why/)
  await ok('read_symbol', { symbols: 'b' })
  write(cwd, { 'a.py': source.replace('return 2', 'return 22').replace('return 3', 'return 33') })
  assert.match(await refused(...replace('b', 'def b():\n    return 20')), /changed since[^]*return 22/)
  await ok(...replace('b', 'def b():\n    return 20'))
  await ok(...replace('c', 'def c():\n    return 30'))
  await ok(...replace('c', 'def c():\n    return 31'))
  assert.equal(read('a.py'), source.replace('return 2', 'return 20').replace('return 3', 'return 31'))
})

test('placeholders and parts of our own replies are refused by every tool that takes text', async (t) => {
  const source = 'def a():\n    one()\n    two()\n    three()\n'
  const { ok, refused, read } = await start(t, { files: { 'a.py': source } })
  const lazy = 'def a():\n    zero()\n    # ... existing code ...\n'
  for (const call of [
    put('a.py', lazy),
    replace('a', lazy),
    ['search_replace', { file_path: 'a.py', old_string: source, new_string: lazy }],
    ['insert_text', { file_path: 'a.py', from_line: 1, to_line: 4, text: lazy }],
  ]) {
    await ok('read_file', { path: 'a.py' })
    assert.match(await refused(...call), /placeholder in the place of 3 lines[^]*4: {5}three/)
  }
  assert.match(await refused(...put('a.py', await ok('read_file', { path: 'a.py' }))), /header/)
  assert.match(await refused(...put('b.py', await ok('read_file', { path: 'a.py' }))), /header/)
  assert.match(
    await refused(...put('a.py', body(await ok('read_file', { path: 'a.py', line_numbers: true })))),
    /numbered/,
  )
  assert.equal(read('a.py'), source)
  await ok(...put('guide.md', lazy))
  await ok(...put('a.py', lazy, { force: true }))
})

test("an appended line starts a line of its own, unless it continues the client's own last write", async (t) => {
  const { ok, read, path } = await start(t, { files: { a: 'one\r\ntwo' } })
  const append = (content) => ok(...put('a', content, { mode: 'append' }))
  await append('thr')
  await append('ee')
  fs.appendFileSync(path('a'), '!')
  await append('four\n')
  assert.equal(read('a'), 'one\r\ntwo\r\nthree!\r\nfour\r\n')
})

test('a patch that stops in its last hunk is refused wherever its counts show it', async (t) => {
  const text = numbered(12, (index) => `l${index}`)
  const { ok, refused, read } = await start(t, { files: { a: text } })
  const head = '--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n-l0\n+m0\n l1\n@@ -5,5 +5,6 @@\n'
  const lines = [' l4\n', '-l5\n', '-l6\n', '+m5\n', '+m6\n', '+m7\n', ' l7\n', ' l8\n']
  for (const count of [1, 2, 3, 4, 5])
    assert.match(await refused('edit_block', { blockContent: head + lines.slice(0, count).join('') }), /cut short/)
  assert.equal(read('a'), text)
  await ok('edit_block', { blockContent: head + lines.slice(0, 6).join('') })
})

test("a change of indentation, a notebook's new cell, and lines that an undo brought back are unseen too", async (t) => {
  const notebook = (...sources) =>
    JSON.stringify({
      cells: sources.map((source) => ({ cell_type: 'code', metadata: {}, outputs: [], source })),
      metadata: {},
      nbformat: 4,
      nbformat_minor: 4,
    })
  const loop = 'for x in xs:\n    a(x)\n    commit()\n'
  const { ok, refused, cwd } = await start(t, { files: { 'a.py': loop, 'n.ipynb': notebook('a=1'), unread: 'old\n' } })
  await ok('read_multiple_files', { paths: ['a.py', 'n.ipynb'] })
  await ok(...put('a.py', 'x = 1\n'))
  await ok('undo_edit')
  await ok(...put('a.py', `${loop}y()\n`))
  write(cwd, { 'a.py': `${loop.replace('    commit', 'commit')}y()\n`, 'n.ipynb': notebook('a=1', 'b=2') })
  assert.match(await refused(...put('a.py', `${loop}z()\n`)), /changed since/)
  assert.match(await refused(...put('n.ipynb', notebook('a=3'), { mode: 'overwrite' })), /changed since[^]*b=2/)
  await ok(...put('unread', 'new\n', { mode: 'overwrite' }))
  await ok('undo_edit')
  assert.match(await refused(...put('unread', 'new\n')), /have not read it/)
})

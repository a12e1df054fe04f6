// Disks that ignore case, and Windows' names. On Linux, set TMPDIR to a folder on such a disk.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { onWindows, outputOf, rows, scratch, snapshot, start, startShell, undoId } from './helpers.mjs'

const ignoringCase = { skip: !fs.existsSync(path.join(scratch({ a: '' }), 'A')) && 'this disk minds case' }

test('a rename of case alone is made and undone, and so are the changes around it', async (t) => {
  const { ok, cwd } = await start(t, { files: { 'dir/note.txt': 'one' } })
  const changes = [
    ['write_file', { path: 'dir/note.txt', content: 'two', mode: 'overwrite' }],
    ['move_file', { source: 'dir/note.txt', destination: 'dir/Note.txt' }],
    ['delete_file', { path: 'dir/Note.txt' }],
    ['write_file', { path: 'dir/NOTE.txt', content: 'three', mode: 'overwrite' }],
    ['move_file', { source: 'dir', destination: 'DIR' }],
  ]
  const [states, ids] = [[snapshot(cwd)], []]
  for (const change of changes) {
    ids.push(undoId(await ok(...change)))
    states.push(snapshot(cwd))
  }
  assert.deepEqual(Object.keys(states.at(-1)), ['DIR', 'DIR/NOTE.txt'])
  for (const index of [2, 0, 1, 3, 4]) {
    const redo = undoId(await ok('undo_edit', { back_to: ids[index] }))
    assert.deepEqual(snapshot(cwd), states[index])
    await ok('undo_edit', { id: redo })
    assert.deepEqual(snapshot(cwd), states.at(-1))
  }
  for (const index of [4, 3, 2, 1, 0]) {
    await ok('undo_edit', { id: ids[index] })
    assert.deepEqual(snapshot(cwd), states[index])
  }
})

test("an import or a path in another case is the same file's", ignoringCase, async (t) => {
  const files = { 'Util.ts': 'export function f() {}\n', 'a.ts': "import { f } from './util'\nf()\n" }
  const { ok, read } = await start(t, { files })
  await ok('rename_symbol', { name: 'f', new_name: 'g', file_path: 'UTIL.TS' })
  assert.equal(read('a.ts'), "import { g } from './util'\ng()\n")
})

test('a final dot or space is dropped, and a device is no file', onWindows, async (t) => {
  const { ok, refused, cwd } = await start(t)
  for (const name of ['new.', 'dir /a .'])
    assert.match(await ok('write_file', { path: name, content: '' }), /^(new|dir\/a)\b(?!\.)/)
  assert.deepEqual(Object.keys(snapshot(cwd)), ['dir', 'dir/a', 'new'])
  await ok('undo_edit')
  await ok('undo_edit')
  assert.match(await refused('write_file', { path: 'nul', content: 'lost' }), /device/)
  assert.deepEqual(snapshot(cwd), {})
})

test('a colon in a name and a drive that is not there are refused', onWindows, async (t) => {
  const { ok, refused, cwd } = await start(t, { files: { 'b.ts': 'one\ntwo\n', 'a/x': '' } })
  const before = snapshot(cwd)
  for (const name of ['a\\c:b.ts', 'b.ts:stream', 'a/log 12:30.ts'])
    assert.match(await refused('write_file', { path: name, content: 'lost' }), /colon/)
  const drive = [...'QRSTUV'].find((letter) => !fs.existsSync(`${letter}:\\`))
  assert.match(await refused('write_file', { path: `${drive}:\\x\\n.txt`, content: '' }), /no drive/)
  assert.deepEqual(snapshot(cwd), before)
  assert.match(await ok('read_file', { path: 'b.ts:2-2' }), /two/)
})

test('a glob may have backslashes', onWindows, async (t) => {
  const { ok } = await start(t, { files: { 'src/deep/a.ts': 'hit', 'b.ts': 'hit' } })
  for (const pattern of ['src\\**\\*.ts', '.\\src\\deep\\*', 'deep\\a'])
    assert.equal(await ok('search_files', { pattern }), 'src/deep/a.ts')
  for (const input of [{ glob: 'src\\**\\*.ts' }, { path: 'src\\*\\*.ts' }])
    assert.match(rows(await ok('search_code', { pattern: 'hit', ...input })).join(), /^src\/deep\/a.ts:1: ?hit$/)
})

test('output in the OEM code page keeps its first and last letters', onWindows, async (t) => {
  const { run } = await startShell(t, {
    shell: 'cmd',
    files: { 'a.js': 'process.stdout.write(Buffer.from([0x82, 0x61, 10, 0xe1]))' },
  })
  assert.equal(outputOf(await run('node a.js')), 'éa\nß')
})

test('System32 is not taken for the workspace', onWindows, async (t) => {
  const { ok } = await start(t, {
    cwd: path.join(process.env.SystemRoot, 'System32'),
    env: { HOME: scratch({ mine: '' }) },
  })
  assert.match(await ok('list_directory'), /mine/)
})

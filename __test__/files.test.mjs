import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import {
  checkEdits,
  ifLinks,
  isWindows,
  link,
  onUnix,
  onWindows,
  project,
  rows,
  scratch,
  snapshot,
  start,
  utf16,
  withLinks,
} from './helpers.mjs'

test('write_file keeps what the file had unless told otherwise', async (t) =>
  checkEdits(await start(t), 'write_file', 'a.txt', [
    [utf16('a\r\n'), { content: 'é\nb\n' }, utf16('é\r\nb\r\n')],
    ['\ufeffa\r\nb\nc\r\n', { content: 'a\nb\nC\n' }, '\ufeffa\r\nb\nC\r\n'],
    ['a\r\n', { content: 'b\n', mode: 'append' }, 'a\r\nb\r\n'],
    [utf16('a\r\n'), { content: 'a\r\n', encoding: 'UTF-8', line_ending: 'LF' }, 'a\n'],
    ['', { content: 'é\n', encoding: 'latin-1', line_ending: 'crlf' }, Buffer.from([0xe9, 13, 10])],
    ['a', { content: 'a', encoding: 'utf-8-bom' }, '\ufeffa'],
    ['a', { content: 'b', encoding: 'klingon' }, /Unknown encoding/],
    ['a', { content: 'b', mode: 'append', encoding: 'utf-16le' }, /cannot be appended/],
    ['a', { content: 'b', mode: 'create' }, /already exists/],
    ['\0\x01', { content: 'b' }, /binary[^]*force/],
    ['a', { content: { name: 'x' } }, /content must be a string.*serialise it first/],
  ]))

test('mode, owner, attributes and links survive an edit', onUnix, async (t) => {
  const { ok, path, read } = await start(t, { files: { plain: '1', linked: '1' } })
  fs.linkSync(path('linked'), path('twin'))
  for (const name of ['plain', 'linked']) {
    if (process.getuid() === 0) fs.chownSync(path(name), 1234, 5678)
    fs.chmodSync(path(name), 0o2750)
    fs.symlinkSync(name, path(`${name}.link`))
    const identity = () => ['mode', 'uid', 'gid', 'nlink'].map((key) => fs.statSync(path(name))[key])
    const before = identity()
    await ok('search_replace', { file_path: `${name}.link`, old_string: '1', new_string: '2' })
    assert.deepEqual([identity(), read(name), fs.lstatSync(path(`${name}.link`)).isSymbolicLink()], [before, '2', true])
  }
  assert.equal(read('twin'), '2')
})

test('a hidden file can be edited, and stays hidden', onWindows, async (t) => {
  const { ok, cwd, read } = await start(t, { files: { a: '1' } })
  const attrib = (...args) => execFileSync('attrib', [...args, 'a'], { cwd, encoding: 'utf8', windowsHide: true })
  attrib('+h')
  const before = attrib()
  assert.match(before, /^[A ]*H /)
  await ok('write_file', { path: 'a', content: '2', mode: 'overwrite' })
  assert.deepEqual([read('a'), attrib()], ['2', before])
  await ok('undo_edit')
  assert.deepEqual([read('a'), attrib()], ['1', before])
})

test('an edit reaches every name of a hard-linked file', async (t) => {
  const { ok, path, read } = await start(t, { files: { linked: '1' } })
  fs.linkSync(path('linked'), path('twin'))
  await ok('search_replace', { file_path: 'linked', old_string: '1', new_string: '22' })
  assert.deepEqual([read('linked'), read('twin')], ['22', '22'])
  await ok('undo_edit')
  assert.deepEqual([read('linked'), read('twin')], ['1', '1'])
})

/** A folder on another device. Wine has Linux's, on the drive that it starts in. */
const OTHER_DEVICE = path.resolve('/dev/shm')
const withTwoDevices = { skip: !fs.existsSync(OTHER_DEVICE) && 'needs a second device' }
const onOtherDevice = () => fs.mkdtempSync(path.join(OTHER_DEVICE, 'mcp-files-test-'))

test('a read-only file is refused and an unreadable folder counted, for a user who is not root', async (t) => {
  const top = scratch({ 'w/locked.txt': 'a', 'w/closed/a.txt': 'a', 'w/sealed/open.txt': 'a', 'home/.keep': '' })
  let command
  if (process.getuid?.() === 0) {
    for (const part of ['cli.js', 'dist'])
      fs.cpSync(path.join(project, part), path.join(top, part), { recursive: true })
    execFileSync('chown', ['-R', '65534:65534', top])
    command = [process.execPath, '-e', `process.setgid(65534); process.setuid(65534); require('${top}/cli.js')`]
  }
  const modes = { 'locked.txt': 0o444, closed: 0, sealed: 0o555 }
  for (const [name, mode] of Object.entries(modes)) fs.chmodSync(path.join(top, 'w', name), mode)
  t.after(() => Object.keys(modes).forEach((name) => fs.chmodSync(path.join(top, 'w', name), 0o755)))
  const { ok, refused, read } = await start(t, {
    cwd: path.join(top, 'w'),
    env: { HOME: path.join(top, 'home') },
    command,
  })
  assert.match(
    await refused('search_replace', { file_path: 'locked.txt', old_string: 'a', new_string: 'b' }),
    /read-only/,
  )
  assert.match(await refused('write_file', { path: 'locked.txt', content: 'b', force: true }), /read-only/)
  assert.match(await refused('delete_file', { path: 'locked.txt' }), /read-only/)
  await ok('write_file', { path: 'sealed/open.txt', content: 'b', mode: 'overwrite' })
  assert.deepEqual([read('locked.txt'), read('sealed/open.txt')], ['a', 'b'])
  // On Windows a folder's read-only mark forbids nothing.
  if (isWindows) return
  assert.match(await refused('write_file', { path: 'sealed/new.txt', content: '' }), /permission denied/)
  assert.match(await ok('search_code', { pattern: 'a' }), /Skipped 1 \(unreadable\): closed/)
})

test('move and delete refuse what would lose work', async (t) => {
  const { ok, refused, cwd, path, read } = await start(t, { files: { a: '1', b: '2', 'dir/c': '3' } })
  link('a', path('link'))
  link('dir', path('dirlink'))
  const before = snapshot(cwd)
  const moves = [
    ['a', 'b', /overwrite/],
    ['a', 'dir', /dir\/a/],
    ['dir', 'dir/inner', /inside it/],
    ['a', './a', /itself/],
    ['gone', 'x', /^File not found/],
    ['a', 'b/x', /b is a file/],
  ]
  for (const [source, destination, why] of moves) assert.match(await refused('move_file', { source, destination }), why)
  for (const source of ifLinks('link'))
    assert.match(await refused('move_file', { source, destination: 'a', overwrite: true }), /is a link to/)
  assert.match(await refused('delete_file', { path: 'dir' }), /recursive/)
  for (const path of ['.', '..', '~', '/'])
    assert.match(await refused('delete_file', { path, recursive: true }), /is or holds/)
  assert.deepEqual(snapshot(cwd), before)
  for (const path of ifLinks('dirlink')) await ok('delete_file', { path, recursive: true })
  assert.equal(read('dir/c'), '3')
})

test('a folder moves across devices, and back by undo', withTwoDevices, async (t) => {
  const other = onOtherDevice()
  t.after(() => fs.rmSync(other, { recursive: true }))
  const { ok, cwd, path } = await start(t, { files: { 'dir/sub/a': '1' } })
  fs.chmodSync(path('dir/sub/a'), 0o751)
  fs.utimesSync(path('dir/sub/a'), 1000, 1000)
  const before = snapshot(cwd)
  await ok('move_file', { source: 'dir', destination: `${other}/dir` })
  assert.deepEqual([snapshot(cwd), snapshot(other), fs.statSync(`${other}/dir/sub/a`).mtimeMs], [{}, before, 1e6])
  await ok('undo_edit')
  assert.deepEqual([snapshot(cwd), snapshot(other)], [before, {}])
})

test('nothing is written outside a root, or into the server’s own folders', async (t) => {
  const top = scratch({ 'real/a': '1', 'real-other/b': '2' })
  link('real', path.join(top, 'root'))
  link('../real-other', path.join(top, 'real/out'))
  link('../not-yet', path.join(top, 'real/dangling'))
  const [before, spellings] = [snapshot(top), [...ifLinks('root'), 'real']]
  const { ok, refused } = await start(t, { cwd: top, args: ['--root', spellings[0], '--cwd', spellings[0]] })
  for (const path of [`${top}/real-other/new`, '../new', 'new/../../x', ...ifLinks('out/new/deep', 'dangling')]) {
    for (const call of [
      ['write_file', { path, content: '' }],
      ['create_directory', { path }],
    ])
      assert.match(await refused(...call), /^Access denied/, path)
  }
  for (const out of ['../real-other', ...ifLinks('out')]) {
    assert.match(await refused('move_file', { source: 'a', destination: `${out}/a` }), /^Access denied/)
    assert.match(await refused('move_file', { source: out, destination: 'copy', copy: true }), /^Access denied/)
    assert.match(await refused('delete_file', { path: `${out}/b` }), /^Access denied/)
  }
  if (!isWindows) assert.match(await refused('write_file', { path: 'C:\\w\\a', content: '' }), /Windows path/)
  assert.deepEqual(snapshot(top), before)
  for (const spelling of spellings) await ok('write_file', { path: `${top}/${spelling}/new/${spelling}`, content: '' })
  assert.deepEqual(fs.readdirSync(path.join(top, 'real/new')), spellings.toSorted())

  const HOME = scratch()
  const free = await start(t, { env: { HOME, XDG_CONFIG_HOME: `${HOME}/c`, XDG_STATE_HOME: `${HOME}/s` } })
  for (const path of ['~/c/mcp-files-rs/tools/x.js', '~/s/mcp-files-rs/undo/x'])
    assert.match(await free.refused('write_file', { path, content: '' }), /own config or state/)
  await free.ok('write_file', { path: '~/c/other/x', content: '' })
})

test('an edit reaches a look-alike name rather than making a twin, and stays in its worktree', async (t) => {
  const stored = 'trees/w/café 1.txt'.normalize('NFD').replace(' ', '\u202f')
  const top = scratch({ '.git/HEAD': '', 'café 1.txt': 'main', 'trees/w/.git': 'gitdir: ../../.git', [stored]: 'old' })
  const before = snapshot(top)
  const { ok } = await start(t, { cwd: path.join(top, 'trees/w') })
  await ok('write_file', { path: 'café 1.txt', content: 'new', mode: 'overwrite' })
  assert.deepEqual(snapshot(top), { ...before, [stored]: before[stored].replace('old', 'new') })
})

test('list_directory, search_files and get_file_info', async (t) => {
  const files = {
    '.gitignore': 'out/\n',
    'out/x.js': '',
    'node_modules/p/x.js': '',
    'src/Main.TS': 'a\r\nb\nc',
    'src/[id].tsx': '',
    'src/deep/x.js': '\0',
  }
  const { ok, refused } = await start(t, { files })
  const listing = [
    '[FILE] .gitignore',
    '[DIR] node_modules (ignored)',
    '[DIR] out (ignored)',
    '[DIR] src',
    '[FILE] src/Main.TS',
    '[FILE] src/[id].tsx',
    '[DIR] src/deep',
  ]
  assert.deepEqual(rows(await ok('list_directory', { path: '.', depth: 2 })), listing)
  assert.equal(await ok('list_directory', { path: 'out' }), '[FILE] x.js')
  assert.match(await refused('list_directory', { path: 'gone' }), /^File not found/)
  const found = { main: 'src/Main.TS', '*.js': 'src/deep/x.js', 'src/d*': 'src/deep/', '[id]': 'src/[id].tsx' }
  for (const [pattern, path] of Object.entries(found))
    assert.equal(await ok('search_files', { path: '.', pattern }), path)
  assert.match(
    await ok('get_file_info', { path: 'src/Main.TS' }),
    /type: file\nsize: 6\n[^]*encoding: UTF-8\nlines: 3\nline_endings: mixed \(1 CRLF, 1 LF\)$/,
  )
  assert.match(await ok('get_file_info', { path: 'src/deep/x.js' }), /binary: unknown type$/)
  assert.match(await ok('get_file_info', { path: 'src' }), /type: directory/)
})

test(
  'a move across devices that undo cannot keep takes along what its source gains meanwhile',
  withTwoDevices,
  async (t) => {
    const other = onOtherDevice()
    t.after(() => fs.rmSync(other, { recursive: true, force: true }))
    fs.writeFileSync(`${other}/large`, '')
    fs.truncateSync(`${other}/large`, 260 << 20)
    const { ok, cwd, path } = await start(t)
    let isAdded = false
    const watcher = fs.watch(cwd, () => {
      watcher.close()
      isAdded = fs.existsSync(other)
      if (isAdded) fs.writeFileSync(`${other}/late`, '')
    })
    await ok('move_file', { source: other, destination: 'moved', force: true })
    assert.deepEqual([fs.existsSync(path('moved/late')), fs.existsSync(other)], [isAdded, false])
  },
)

test('a tree that holds a link to its own folder is deleted and brought back', withLinks, async (t) => {
  const { ok, path, read } = await start(t, { files: { 'modules/.store/a/x': '1' } })
  fs.symlinkSync(path('modules/.store/a'), path('modules/a'), 'junction')
  await ok('delete_file', { path: 'modules', recursive: true })
  assert.ok(!fs.existsSync(path('modules')))
  await ok('undo_edit')
  assert.equal(read('modules/a/x'), '1')
})

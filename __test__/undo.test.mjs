import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import {
  block,
  cli,
  inJson,
  journalIn,
  link,
  isWindows,
  project,
  scratch,
  snapshot,
  start,
  undoId,
  write,
} from './helpers.mjs'

const swap = (old_string, new_string) => ['search_replace', { file_path: 'a.txt', old_string, new_string }]
const journalOf = ({ env }) => journalIn(env.XDG_STATE_HOME)
const sparse = (file, megabytes) => (fs.writeFileSync(file, ''), fs.truncateSync(file, megabytes << 20))
const env = () => {
  const HOME = scratch()
  return { HOME, XDG_STATE_HOME: path.join(HOME, '.local/state') }
}

test('every kind of change is undone exactly, latest first, and an undo can be undone', async (t) => {
  const { ok, cwd, path } = await start(t, {
    files: { 'a.txt': 'a\r\n', 'dir/sub/b.bin': '\0\xff', 'dir/run.sh': 'x' },
  })
  fs.chmodSync(path('dir/run.sh'), 0o751)
  link('../a.txt', path('dir/link'))
  fs.mkdirSync(path('dir/empty'), { mode: 0o710 })
  const changes = [
    swap('a', 'b'),
    ['write_file', { path: 'x/y/z.txt', content: 'z' }],
    ['write_file', { path: 'dir/sub/b.bin', content: 'text', force: true }],
    ['edit_block', { blockContent: block('a.txt', 'b', 'c') + block('n.txt', null, 'n') }],
    ['create_directory', { path: 'p/q' }],
    ['move_file', { source: 'dir', destination: 'copy/of', copy: true }],
    ['move_file', { source: 'n.txt', destination: 'a.txt', overwrite: true }],
    ['move_file', { source: 'x', destination: 'copy/of', overwrite: true }],
    ['delete_file', { path: 'dir', recursive: true }],
  ]
  const states = [snapshot(cwd)]
  for (const change of changes) {
    await ok(...change)
    states.push(snapshot(cwd))
  }
  while (states.length > 1) {
    const redo = undoId(await ok('undo_edit'))
    const again = undoId(await ok('undo_edit', { id: redo }))
    assert.deepEqual(snapshot(cwd), states.pop())
    await ok('undo_edit', { id: again })
    assert.deepEqual(snapshot(cwd), states.at(-1))
  }
  assert.match(await ok('undo_edit'), /^Nothing of yours is left to undo.*\n.* delete_file .*\(undone\)/)
})

test('undo spares later work', async (t) => {
  const { ok, refused, path, read } = await start(t, { files: { 'a.txt': 'a' } })
  const first = undoId(await ok(...swap('a', 'b')))
  await ok(...swap('b', 'c'))
  assert.match(await refused('undo_edit', { id: first }), /a.txt has changed since/)
  await ok('write_file', { path: 'new/own.txt', content: '' })
  fs.writeFileSync(path('new/theirs.txt'), 'keep')
  const created = /Undid (\w+)/.exec(await ok('undo_edit'))[1]
  assert.deepEqual([fs.readdirSync(path('new')), read('a.txt')], [['theirs.txt'], 'c'])
  assert.match(await refused('undo_edit', { id: created }), /undone|changed/)
  assert.match(await refused('undo_edit', { id: '../x' }), /No change has the id/)
})

test("a new connection undoes only by id, and the command line takes the workspace's latest", async (t) => {
  const shared = { cwd: scratch({ 'a.txt': 'a' }), env: env() }
  const first = await start(t, shared)
  await first.ok(...swap('a', 'b'))
  const id = undoId(await first.ok(...swap('b', 'c')))
  await first.close()
  const { ok, read } = await start(t, shared)
  assert.match(await ok('undo_edit'), new RegExp(`\n${id} \\S+ search_replace a.txt\n`))
  await ok('undo_edit', { id })
  assert.match(cli(scratch(), ['undo_edit'], shared).stdout, /no recent changes/)
  assert.equal(read('a.txt'), 'b')
  assert.equal(cli(shared.cwd, ['undo_edit'], shared).status, 0)
  assert.equal(read('a.txt'), 'a')
})

test('an id from outside --root is refused', async (t) => {
  const shared = { cwd: scratch({ 'a.txt': 'a' }), env: env() }
  const id = undoId(await (await start(t, shared)).ok(...swap('a', 'b')))
  const confined = await start(t, { env: shared.env, args: ['--root', '.'] })
  assert.match(
    await confined.refused('undo_edit', { id }),
    /^Access denied: \w+ changed files outside the allowed folders\.$/,
  )
})

test('the journal is private, and bounded in age and size', async (t) => {
  const shared = { cwd: scratch({ 'a.txt': 'a' }), env: env() }
  cli(shared.cwd, ['search_replace', 'a.txt', 'a', 'b'], shared)
  const [old] = journalOf(shared).records()
  const modes = [path.dirname(old), old].map((file) => fs.statSync(file).mode & 0o777)
  if (!isWindows) assert.deepEqual(modes, [0o700, 0o600])
  fs.utimesSync(old, 0, Date.now() / 1000 - 15 * 86_400)

  const { ok, refused, path: inWorkspace } = await start(t, shared)
  const replies = []
  for (const name of ['a.txt', 'one', 'two']) {
    if (name !== 'a.txt') sparse(inWorkspace(name), 130)
    replies.push(await ok('delete_file', { path: name, force: name === 'two' }))
  }
  const ids = replies.map(undoId)
  assert.deepEqual(
    journalOf(shared)
      .records()
      .map((file) => path.parse(file).name.split('-')[1]),
    [ids[0], ids[2]],
  )
  assert.doesNotMatch(replies[1], /history is full/)
  assert.match(replies[2], new RegExp(`--- The undo history is full.* one \\(${ids[1]}\\) can no longer be undone`))
  await ok('undo_edit', { id: ids[0] })
  sparse(inWorkspace('huge'), 300)
  assert.match(await refused('delete_file', { path: 'huge' }), /more than undo can keep.*force/)
  assert.match(await ok('delete_file', { path: 'huge', force: true }), /cannot be undone/)
  assert.deepEqual(fs.readdirSync(shared.cwd), ['a.txt'])
})

test('a record of format 1 still opens, and one of a later format is left alone', async (t) => {
  const shared = { cwd: scratch({ 'a.txt': 'new\n' }), env: env() }
  const history = path.join(journalOf(shared).folder, 'history')
  const record = fs
    .readFileSync(path.join(project, '__test__/formats/undo-1'), 'utf8')
    .replaceAll('/workspace', inJson(shared.cwd))
  fs.mkdirSync(history, { recursive: true })
  fs.writeFileSync(path.join(history, '1-u1'), record.replace(/"id":"\w+"/, '"id":"u1"'))
  fs.writeFileSync(path.join(history, '2-u2'), '{"version":4}\n')
  const { ok, refused, read } = await start(t, shared)
  assert.match(await ok('undo_edit'), /\nu1 \S+ search_replace a.txt\n/)
  await ok('undo_edit', { id: 'u1' })
  assert.equal(read('a.txt'), 'old\n')
  assert.match(await refused('undo_edit', { id: 'u2' }), /newer mcp-files-rs/)
})

test('calls on one file apply in arrival order', async (t) => {
  const { ok, read } = await start(t, { files: { 'a.txt': '<0>' } })
  const chain = Array.from({ length: 40 }, (_, step) => swap(`<${step}>`, `<${step + 1}>`))
  await Promise.all(
    [
      ...chain,
      ['undo_edit'],
      ['move_file', { source: 'a.txt', destination: 'b.txt' }],
      ['write_file', { path: 'b.txt', content: '!', mode: 'append' }],
    ].map((call) => ok(...call)),
  )
  assert.equal(read('b.txt'), '<39>\n!')
})

test('no edit is lost between servers, whether or not they share their state', async (t) => {
  const tags = Array.from({ length: 90 }, (_, index) => `<${index}>`)
  const shared = { cwd: scratch({ 'a.txt': tags.join('\n') }), env: env() }
  const servers = [
    await start(t, shared),
    await start(t, shared),
    await start(t, process.platform === 'win32' ? shared : { cwd: shared.cwd }),
  ]
  await Promise.all(tags.map((tag, index) => servers[index % 3].ok(...swap(tag, `[${index}]`))))
  assert.equal(servers[0].read('a.txt'), tags.map((_, index) => `[${index}]`).join('\n'))
})

test("one workspace's full history leaves another's alone", async (t) => {
  const shared = env()
  const [a, b] = [await start(t, { files: { 'a.txt': 'a' }, env: shared }), await start(t, { env: shared })]
  const id = undoId(await a.ok(...swap('a', 'b')))
  for (let count = 0; count < 2; count++) {
    sparse(b.path('big'), 130)
    await b.ok('delete_file', { path: 'big', force: true })
  }
  await a.ok('undo_edit', { id })
  assert.equal(a.read('a.txt'), 'a')
})

test('a small change to a large file stores only what changed, and so do its undo and redo', async (t) => {
  const rows = Array.from({ length: 100_000 }, (_, index) => `${index},x,y\n`).join('')
  const shared = { cwd: scratch({ 'a.txt': `old\n${rows}old\n`, linked: `old\n${rows}` }), env: env() }
  fs.linkSync(path.join(shared.cwd, 'linked'), path.join(scratch(), 'twin'))
  const { ok, cwd } = await start(t, shared)
  const before = snapshot(cwd)
  await ok('replace_in_files', { pattern: 'old', replacement: 'newer' })
  const after = snapshot(cwd)
  const undo = undoId(await ok('undo_edit'))
  assert.deepEqual(snapshot(cwd), before)
  await ok('undo_edit', { id: undo })
  assert.deepEqual(snapshot(cwd), after)
  // Each file is a megabyte. On Windows a record also holds access lists.
  for (const { size } of journalOf(shared)
    .records()
    .map((record) => fs.statSync(record)))
    assert.ok(size < (isWindows ? 10_000 : 2000), `${size} bytes`)
})

test('a stored record of format 2 is undone', async (t) => {
  const large = 'a line\n'.repeat(20_000)
  const shared = { cwd: scratch({ 'a.txt': `new\n${large}`, log: 'one\ntwo\n' }), env: env() }
  const { ok, read } = await start(t, shared)
  for (const name of ['delta', 'append']) {
    const record = fs.readFileSync(path.join(project, `__test__/formats/undo-2-${name}`), 'latin1')
    const [, id] = /"id":"(\w+)"/.exec(record)
    const bytes = Buffer.from(record.replaceAll('/workspace', inJson(shared.cwd)), 'latin1')
    write(journalOf(shared).folder, { [`workspaces/0/1-${id}`]: bytes })
    await ok('undo_edit', { id })
  }
  assert.deepEqual([read('a.txt'), read('log')], [`old\n${large}`, 'one\n'])
})

test("undo gives read-only folders their modes back, and a copy's undo removes them", async (t) => {
  const { ok, cwd, path } = await start(t, { files: { 'a/b/c.txt': 'c' } })
  fs.chmodSync(path('a/b'), 0o500)
  fs.chmodSync(path('a'), 0o555)
  t.after(() => ['a', 'a/b'].forEach((name) => fs.chmodSync(path(name), 0o755)))
  const before = snapshot(cwd)
  await ok('move_file', { source: 'a', destination: 'copy', copy: true })
  assert.equal(snapshot(cwd)['copy/b'], before['a/b'])
  await ok('delete_file', { path: 'a', recursive: true, force: true })
  await ok('undo_edit')
  await ok('undo_edit')
  assert.deepEqual(snapshot(cwd), before)
})

test('an append is made in place, and is undone only from the end', async (t) => {
  const { ok, refused, path, read } = await start(t, { files: { log: 'one' } })
  const logger = fs.openSync(path('log'), 'a')
  t.after(() => fs.closeSync(logger))
  const append = (content) => ok('write_file', { path: 'log', content, mode: 'append' })
  await append('two\n')
  fs.writeSync(logger, 'three\n')
  await append('four\n')
  await ok('undo_edit', { id: undoId(await ok('undo_edit', { id: undoId(await ok('undo_edit')) })) })
  fs.writeSync(logger, 'five\n')
  assert.match(await refused('undo_edit'), /log has changed since/)
  assert.equal(read('log'), 'one\ntwo\nthree\nfive\n')
})

test('undo does not bring back a project folder that was renamed', async (t) => {
  const [top, env] = [scratch({ 'old/a.txt': 'a' }), { HOME: scratch() }]
  const first = await start(t, { cwd: `${top}/old`, env })
  const id = undoId(await first.ok('delete_file', { path: 'a.txt' }))
  await first.close()
  fs.renameSync(`${top}/old`, `${top}/new`)
  assert.match(await (await start(t, { cwd: `${top}/new`, env })).refused('undo_edit', { id }), /moved or removed/)
  assert.deepEqual(fs.readdirSync(top), ['new'])
})

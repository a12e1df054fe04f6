// A change that is left pending, and what has happened to its files by the time that it is rolled back.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { block, inJson, isWindows, journalIn, project, scratch, snapshot, start, withLinks, write } from './helpers.mjs'

/** Makes a change, and leaves its record as a crash just before the end would. */
async function interrupted(t, files, tool, input, isLinked = false) {
  const state = scratch()
  const options = { cwd: scratch(files), env: { XDG_STATE_HOME: state } }
  for (const name of isLinked ? Object.keys(files) : [])
    fs.linkSync(path.join(options.cwd, name), path.join(scratch(), name))
  const first = await start(t, options)
  await first.ok(tool, input)
  await first.close()
  const journal = journalIn(state)
  const [finished] = journal.records()
  const [time, id] = path.parse(finished).name.split('-')
  const record = path.join(journal.folder, 'unfinished', `${time}-${path.basename(path.dirname(finished))}-${id}`)
  fs.renameSync(finished, record)
  // Windows and hard links mean an edit in place, whose record keeps the new bytes too, for as long as it is pending.
  for (const name of (isWindows || isLinked) && /edit|write/.test(tool) ? Object.keys(files) : [])
    fs.appendFileSync(record, first.read(name))
  return { ...first, record, env: options.env, restart: () => start(t, options) }
}

const look = (server) => server.ok('list_directory', { path: '.' })

test('a name too long to exist fails its change at once, and leaves nothing pending', async (t) => {
  const server = await start(t, { files: { z: 'old\n' } })
  await server.refused('edit_block', {
    blockContent: block(`new/${'x'.repeat(300)}`, null, 'a') + block('z', 'old', 'new'),
  })
  await server.ok('write_file', { path: 'z', content: 'new\n', mode: 'overwrite' })
  assert.equal(await look(server), '[FILE] z')
  assert.equal(server.read('z'), 'new\n')
})

test('a step that cannot be taken back is tried again alone, and later work on the others stays', async (t) => {
  const change = await interrupted(t, { a: 'a old\n', b: 'b old\n' }, 'edit_block', {
    blockContent: block('a', 'old', 'new') + block('b', 'old', 'new'),
  })
  const damage = (from, to) => fs.writeFileSync(change.record, fs.readFileSync(change.record, 'utf8').replace(from, to))
  damage('b old', 'b bad')
  const server = await change.restart()
  assert.match(await look(server), /cannot be rolled back yet.*To give up, delete/)
  assert.deepEqual([server.read('a'), server.read('b')], ['a old\n', 'b new\n'])
  write(server.cwd, { a: 'a new\n' })
  await look(server)
  damage('b bad', 'b old')
  await look(server)
  assert.deepEqual([server.read('a'), server.read('b')], ['a new\n', 'b old\n'])
  assert.doesNotMatch(await look(server), /interrupted/)
})

test("recovery follows no link that has taken a folder's place", withLinks, async (t) => {
  const [change, outside] = [await interrupted(t, { 'd/f': 'x' }, 'delete_file', { path: 'd/f' }), scratch()]
  fs.rmdirSync(change.path('d'))
  fs.symlinkSync(outside, change.path('d'))
  assert.match(await look(await change.restart()), /left alone: .*d[\\/]f$/)
  assert.deepEqual(snapshot(outside), {})
})

test('recovery leaves a moved file that has been edited since', async (t) => {
  const change = await interrupted(t, { a: 'x' }, 'move_file', { source: 'a', destination: 'b' })
  write(change.cwd, { b: 'edited' })
  assert.match(await look(await change.restart()), /^\[FILE\] b\n.*left alone: .*[\\/]b$/)
})

test('only a server of that workspace, which may touch its files, recovers a change or hears of it', async (t) => {
  const change = await interrupted(t, { 'd/a': 'old\n', b: 'old\n' }, 'edit_block', {
    blockContent: block('d/a', 'old', 'new') + block('b', 'old', 'new'),
  })
  for (const options of [{}, { args: ['--root', '.'] }, { cwd: change.path('d'), args: ['--root', '.'] }]) {
    const other = await start(t, { ...options, env: change.env })
    assert.doesNotMatch((await look(other)) + (await other.ok('write_file', { path: 'c', content: '' })), /interrupted/)
  }
  assert.equal(change.read('b'), 'new\n')
  assert.match(await look(await change.restart()), /was interrupted, and has been rolled back\.$/)
  assert.deepEqual([change.read('d/a'), change.read('b')], ['old\n', 'old\n'])
})

test('a change from another workspace first rolls back an interrupted one on its files', async (t) => {
  const change = await interrupted(t, { a: 'old\n' }, 'write_file', { path: 'a', content: 'new\n', mode: 'overwrite' })
  const other = await start(t, { env: change.env })
  assert.match(
    await other.ok('write_file', { path: change.path('a'), content: 'more\n', mode: 'append' }),
    /rolled back/,
  )
  assert.equal(change.read('a'), 'old\nmore\n')
})

test('a damaged pending record is kept, and reported once by each server of its workspace', async (t) => {
  for (const damage of [(text) => text.slice(0, -2), (text) => text.replace('"step"', '"stop"'), () => '']) {
    const change = await interrupted(t, { a: 'old\n' }, 'write_file', {
      path: 'a',
      content: 'new\n',
      mode: 'overwrite',
    })
    fs.writeFileSync(change.record, damage(fs.readFileSync(change.record, 'utf8')))
    assert.doesNotMatch(await look(await start(t, { env: change.env })), /damaged/)
    const server = await change.restart()
    assert.ok((await look(server)).endsWith(`Check the files, then delete ${change.record}`))
    assert.equal(await look(server), '[FILE] a')
    assert.ok(fs.existsSync(change.record))
  }
})

// Each sample is the record of an edit of a.txt and of its hard-linked neighbour, which was cut short.
for (const [version, pending] of [
  [1, 'pending/1-u1'],
  [2, 'unfinished/1-0-u1'],
]) {
  test(`a stored pending record of format ${version} is rolled back`, async (t) => {
    const [cwd, state] = [scratch({ 'a.txt': 'new\n', 'linked.txt': 'nld\n' }), scratch()]
    const sample = fs.readFileSync(path.join(project, `__test__/formats/undo-${version}-pending`), 'utf8')
    write(journalIn(state).folder, { [pending]: sample.replaceAll('/workspace', inJson(cwd)) })
    const server = await start(t, { cwd, env: { XDG_STATE_HOME: state } })
    assert.match(await look(server), /has been rolled back\.$/)
    assert.deepEqual(['a.txt', 'linked.txt'].map(server.read), ['old\n', 'old\n'])
  })
}

test('a damaged record is never written into a file that was edited in place', async (t) => {
  const change = await interrupted(
    t,
    { a: 'first\n' },
    'write_file',
    { path: 'a', content: 'second\n', mode: 'overwrite' },
    !isWindows,
  )
  fs.writeFileSync(change.record, fs.readFileSync(change.record, 'utf8').replace('first\n', 'wrong\n'))
  assert.match(await look(await change.restart()), /cannot be rolled back yet/)
  assert.equal(change.read('a'), 'second\n')
})

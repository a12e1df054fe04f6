// What commands change is recorded, told and undone, and what others change meanwhile is not.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import {
  cli,
  commitAll,
  eventually,
  git,
  isWine,
  needs,
  onUnix,
  pidOf,
  scratch,
  snapshot,
  startShell,
  undoId,
  write,
} from './helpers.mjs'

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n', 'src/c.txt': 'c\n' }
const remarks = (reply) => reply.split('\n').filter((line) => line.startsWith('--- '))

/** A command for any shell that runs this code, and names no path of the workspace. */
const node = (code) => `node "${path.join(scratch({ 'do.js': `const fs = require('fs'); ${code}` }), 'do.js')}"`
/** The same, once the test has called `go`. */
function later(code) {
  const signal = path.join(scratch(), 'go')
  const command = node(
    `console.log('ready'); const timer = setInterval(() => { if (fs.existsSync(${JSON.stringify(signal)})) { clearInterval(timer); ${code} } }, 10)`,
  )
  return { command, go: () => fs.writeFileSync(signal, '') }
}
const FOREVER = 'setInterval(() => {}, 1000)'

test('a reply names what changed, and says nothing if nothing did', async (t) => {
  const { run, ok } = await startShell(t, { files: FILES })
  assert.deepEqual(remarks(await run(node(`fs.writeFileSync('a.txt', 'a\\n')`))), [])
  const reply = await run(
    node(
      `fs.writeFileSync('a.txt', 'A'); fs.rmSync('b.txt'); fs.renameSync('src', 'lib'); fs.mkdirSync('new'); process.exit(3)`,
    ),
  )
  assert.deepEqual(remarks(reply), [
    '--- While it ran: edited a.txt; created new/; deleted b.txt; moved src → lib',
    `--- Undo id: ${undoId(reply)}.`,
  ])
  assert.match(
    await ok('list_changes', { diff: true }),
    /execute_command `node [^]*=== a\.txt ===[^]*=== lib\/c\.txt \(moved from src\/c\.txt\)/,
  )
})

test('dependency and build folders make no record, and small ignored files do', async (t) => {
  const files = {
    '.gitignore': 'dist\n.env\nlocal\n*.o\n',
    '.env': 'KEY=1',
    'local/notes': 'mine',
    'dist/a.js': '1',
    'node_modules/p/a.js': '1',
  }
  const { run, ok, read } = await startShell(t, { files })
  const build = `for (const name of ['dist/a.js', 'node_modules/p/b.js', 'a.o']) fs.writeFileSync(name, '2'); fs.mkdirSync('__pycache__')`
  assert.deepEqual(remarks(await run(node(build))), [])
  await run(node(`for (const name of ['.env', 'local', 'dist']) fs.rmSync(name, { recursive: true })`))
  await ok('undo_edit')
  assert.deepEqual([read('.env'), read('local/notes')], ['KEY=1', 'mine'])
})

test('a moved folder takes its packages along, and back', async (t) => {
  const { run, ok, cwd } = await startShell(t, { files: { 'app/a.js': '1', 'app/node_modules/p/a.js': '2' } })
  const before = snapshot(cwd)
  for (const move of [`'app', 'web'`, `'app/node_modules', 'kept'`]) {
    await ok('undo_edit', { id: undoId(await run(node(`fs.renameSync(${move})`))) })
    assert.deepEqual(snapshot(cwd), before)
  }
})

test('what could not be kept is named, unless the command names it and so has it kept', async (t) => {
  const files = {
    '.gitignore': '*.db\n',
    'one.db': Buffer.alloc(5 << 20),
    'two.db': Buffer.alloc(5 << 20, 1),
    'a.txt': 'a',
  }
  const { run, ok, read } = await startShell(t, { files })
  assert.match(
    await run(node(`fs.rmSync('one.db'); fs.rmSync('a.txt')`)),
    /deleted a\.txt\n--- Changed, and cannot be undone \(too large to keep\): one\.db\n/,
  )
  await ok('undo_edit', { id: undoId(await run('rm two.db')) })
  assert.equal(read('two.db').length, 5 << 20)
})

test('a file in a large ignored folder is kept when a command names it', async (t) => {
  const files = Object.fromEntries(Array.from({ length: 2100 }, (_, i) => [`data/${i}`, `${i}`]))
  const { run, ok, read } = await startShell(t, { files: { ...files, '.gitignore': 'data\n' } })
  await ok('undo_edit', { id: undoId(await run('rm data/7')) })
  assert.equal(read('data/7'), '7')
})

test(
  'a repository comes back after a command has deleted it with its .git',
  { skip: onUnix.skip || needs('git').skip },
  async (t) => {
    const cwd = scratch({ 'small/a.txt': 'a', 'large/b.txt': 'b', 'large/filler': Buffer.alloc(17 << 20) })
    for (const name of ['small', 'large']) commitAll(path.join(cwd, name))
    const { run, ok, read } = await startShell(t, { cwd })
    assert.match(
      await run(node(`fs.rmSync('small', { recursive: true })`)),
      /cannot be undone \(git's own state\): small\/\.git\n/,
    )
    await ok('undo_edit')
    await ok('undo_edit', { id: undoId(await run('rm -rf large')) })
    assert.deepEqual([read('small/a.txt'), read('large/b.txt')], ['a', 'b'])
  },
)

test('a blob that git no longer tracks is not relied on, and no filter runs', needs('git'), async (t) => {
  const cwd = scratch({
    'a.txt': 'a',
    'b.up': 'lower',
    '.gitattributes': '*.up filter=up\n',
    filler: Buffer.alloc(17 << 20),
  })
  const marker = path.join(scratch(), 'ran')
  const filter = node(
    `fs.writeFileSync(${JSON.stringify(marker)}, ''); process.stdout.write(fs.readFileSync(0, 'utf8').toUpperCase())`,
  )
  commitAll(cwd, [`filter.up.clean=${filter.replaceAll('\\', '/')}`])
  const { run, ok, read } = await startShell(t, { cwd })
  await run(node(''))
  for (const words of [
    'rm -q --cached a.txt',
    'commit -q --amend -m again',
    'reflog expire --expire=now --all',
    'gc -q --prune=now',
  ])
    git(cwd, ...words.split(' '))
  // Under Wine git has no shell in which to run it.
  fs.rmSync(marker, { force: isWine })
  await run(node(`fs.rmSync('a.txt'); fs.rmSync('b.up')`))
  await ok('undo_edit')
  assert.deepEqual([read('a.txt'), read('b.up'), fs.existsSync(marker)], ['a', 'lower', false])
})

test('an undo across a commit says so', needs('git'), async (t) => {
  const { run, ok, cwd } = await startShell(t, { files: FILES })
  commitAll(cwd)
  await run(node(`fs.rmSync('a.txt')`))
  assert.doesNotMatch(await ok('undo_edit'), /Git was/)
  await run(node(`fs.rmSync('a.txt')`))
  git(cwd, 'commit', '-qam', 'gone')
  assert.match(await ok('undo_edit'), /--- Git was on \S+ at \w{8} then, and is on \S+ at \w{8} now/)
})

test('a job that outlasts its call is one change, without the edit made meanwhile', async (t) => {
  const { run, ok, read, path: at } = await startShell(t, { files: FILES })
  const job = later(`fs.rmSync('b.txt')`)
  const pid = pidOf(await run(job.command, { timeout_ms: 50 }))
  await ok('search_replace', { file_path: 'a.txt', old_string: 'a', new_string: 'A' })
  job.go()
  assert.match(await ok('read_output', { pid, timeout_ms: 40_000 }), /\n--- While it ran: deleted b\.txt\n--- Undo id/)
  await ok('undo_edit')
  assert.deepEqual([read('a.txt'), fs.existsSync(at('b.txt'))], ['A\n', true])
})

test('a server claims nothing that a person saves', async (t) => {
  const { run, ok, read, cwd } = await startShell(t, { files: FILES })
  const first = undoId(await run(node(`fs.rmSync('b.txt')`)))
  const pid = pidOf(await run(node(`console.log('ready'); ${FOREVER}`), { wait_for: 'ready' }))
  write(cwd, { 'a.txt': 'typed' })
  assert.deepEqual(remarks(await run(node(''))), [])
  write(cwd, { 'src/c.txt': 'typed' })
  assert.deepEqual(remarks(await ok('force_terminate', { pid })), [])
  await ok('undo_edit', { back_to: first })
  assert.deepEqual([read('a.txt'), read('src/c.txt'), read('b.txt')], ['typed', 'typed', 'b\n'])
})

test('what a killed job may have done unwatched is undone only by its own id', async (t) => {
  const { run, ok, read, path: at } = await startShell(t, { files: FILES })
  const job = later(`fs.rmSync('b.txt'); ${FOREVER}`)
  const pid = pidOf(await run(job.command, { timeout_ms: 50 }))
  job.go()
  await eventually(() => !fs.existsSync(at('b.txt')))
  const [, id] = /it or somebody else deleted b\.txt\. Only undo_edit with id (\w+)/.exec(
    await ok('force_terminate', { pid }),
  )
  assert.match(await ok('undo_edit', { back_to: '1h' }), /Nothing of yours/)
  await ok('undo_edit', { id })
  assert.equal(read('b.txt'), 'b\n')
})

test('each line typed into a terminal is a change of its own', onUnix, async (t) => {
  const { run, ok, read, cwd } = await startShell(t, { files: FILES })
  const pid = pidOf(await run('bash --norc', { tty: true, timeout_ms: undefined }))
  write(cwd, { 'b.txt': 'typed' })
  assert.match(await ok('send_input', { pid, input: 'rm a.txt' }), /--- While it ran: deleted a\.txt\n--- Undo id/)
  await ok('undo_edit')
  assert.deepEqual([read('a.txt'), read('b.txt')], ['a\n', 'typed'])
})

test('commands that run together each get the files that they name', onUnix, async (t) => {
  const { run } = await startShell(t, { files: FILES })
  const replies = await Promise.all([run('rm a.txt; sleep 0.6'), run('sleep 0.2; rm b.txt')])
  assert.deepEqual(
    replies.map((reply) => remarks(reply)[0]),
    ['--- While it ran: deleted a.txt', '--- While it ran: deleted b.txt'],
  )
})

test('in a home folder, what the command points to is kept', onUnix, async (t) => {
  const HOME = scratch({
    'Documents/My Tax/2024.txt': 'tax',
    'Downloads/a.pdf': 'a',
    'Downloads/b.jpg': 'b',
    'code/app/x.js': 'x',
    '.zshrc': 'z',
    '.history': '',
  })
  const { run, ok } = await startShell(t, { cwd: HOME, env: { HOME } })
  const tree = () => snapshot(HOME, /^\.(local|cache)$/)
  const before = tree()
  for (const [command, cwd] of [
    ['rm -r Documents/My\\ Tax'],
    ['mkdir Papers && mv ~/Downloads/*.pdf Papers'],
    ['cd Downloads && for f in *; do rm "$f"; done'],
    ['echo more >> $HOME/.zshrc'],
    ['rm {Downloads,Documents}/*.pdf'],
    [node(`fs.rmSync('x.js')`), 'code/app'],
  ]) {
    await ok('undo_edit', { id: undoId(await run(command, { cwd })) })
    assert.deepEqual(tree(), before, command)
  }
  assert.deepEqual(remarks(await run(node(`fs.writeFileSync('.history', 'a program')`))), [])
})

test('merge takes a command back out of a file that a person has changed since', async (t) => {
  const { run, ok, read, cwd } = await startShell(t, { files: { 'a.txt': '1\n2\n3\n' } })
  await run(node(`fs.writeFileSync('a.txt', 'one\\n2\\n3\\n')`))
  write(cwd, { 'a.txt': 'one\n2\nthree\n' })
  await ok('undo_edit', { merge: true })
  assert.equal(read('a.txt'), '1\n2\nthree\n')
})

test('each file that blocks an undo is named with its reason, and leave_rest undoes the others', async (t) => {
  const { run, ok, refused, read, cwd, path: at } = await startShell(t, { files: FILES })
  const id = undoId(
    await run(
      node(`fs.rmSync('a.txt'); for (const name of ['b.txt', 'src/c.txt', 'd.txt']) fs.writeFileSync(name, 'new')`),
    ),
  )
  write(cwd, { 'a.txt': 'theirs' })
  fs.rmSync(at('b.txt'))
  const reasons = `a.txt has been made anew since ${id}, b.txt has been deleted or moved since ${id}`
  assert.match(
    await refused('undo_edit'),
    new RegExp(`^${reasons}, so nothing was undone.\\n--- No recorded change did that`),
  )
  assert.match(await ok('undo_edit', { leave_rest: true }), new RegExp(`Left as they are: ${reasons}`))
  assert.deepEqual([read('a.txt'), read('src/c.txt'), fs.existsSync(at('d.txt'))], ['theirs', 'c\n', false])
})

test('back_to takes an earlier connection whole, and a time spares a client that is still at work', async (t) => {
  const place = { cwd: scratch(FILES), env: { HOME: scratch() } }
  const [earlier, other] = [await startShell(t, place), await startShell(t, place)]
  const first = undoId(await earlier.run(node(`fs.rmSync('a.txt')`)))
  await other.ok('write_file', { path: 'theirs.txt', content: 'x' })
  await earlier.ok('delete_file', { path: 'b.txt' })
  await earlier.close()
  const { ok, cwd } = await startShell(t, place)
  for (const back_to of [first, '1h', new Date(Date.now() - 60_000).toISOString(), 'yesterday']) {
    const reply = await ok('undo_edit', { back_to })
    assert.match(reply, /Left 1 change that others made meanwhile, to undo by id: \w+ \(theirs\.txt\)/)
    assert.deepEqual(fs.readdirSync(cwd).toSorted(), ['a.txt', 'b.txt', 'src', 'theirs.txt'])
    await ok('undo_edit', { id: undoId(reply) })
  }
  assert.match(await ok('list_changes', { since: '2099-01-01' }), /no change since/)
})

test('with no place for the history, the command still runs and says so', async (t) => {
  const state = path.join(scratch({ file: '' }), 'file')
  const { run, path: at } = await startShell(t, { files: FILES, env: { XDG_STATE_HOME: state } })
  assert.match(
    await run(node(`fs.writeFileSync('a.txt', ''); fs.writeFileSync('new', '')`)),
    /cannot be undone[^]*a\.txt[^]*cannot be undone\. Cannot keep the undo journal/,
  )
  assert.equal(fs.existsSync(at('new')), true)
})

test('the command line records too, unless that is switched off', () => {
  const [cwd, env] = [scratch(FILES), { HOME: scratch() }]
  cli(cwd, ['execute_command', node(`fs.rmSync('a.txt')`)], { env })
  cli(cwd, ['execute_command', node(`fs.rmSync('b.txt')`), '--record-commands', 'off'], { env })
  cli(cwd, ['undo_edit'], { env })
  assert.deepEqual(fs.readdirSync(cwd).toSorted(), ['a.txt', 'src'])
})

test('hard links that a command makes or writes through come back as they were', onUnix, async (t) => {
  const { run, ok, cwd } = await startShell(t, { files: FILES })
  const before = snapshot(cwd)
  for (const command of [
    'ln -f a.txt b.txt',
    'ln a.txt z.txt; echo x >> a.txt',
    'ln a.txt 0.txt; echo x >> a.txt',
    'mkdir two; ln src/c.txt two; echo x >> two/c.txt',
  ]) {
    for (const how of [{}, { merge: true }]) {
      await ok('undo_edit', { id: undoId(await run(command)), ...how })
      assert.deepEqual(snapshot(cwd), before, command)
    }
  }
  await run('ln a.txt z.txt')
  await ok('undo_edit', { id: undoId(await run('echo x >> a.txt')) })
  assert.equal(fs.readFileSync(path.join(cwd, 'z.txt'), 'utf8'), 'a\n')
})

test('undo never deletes the only copy of what was moved in', onUnix, async (t) => {
  const outside = scratch({ 'one.txt': '1', 'two/a.txt': '2' })
  const { run, ok, read, cwd } = await startShell(t, {
    files: { ...FILES, '.gitignore': 'dist', 'dist/app.js': 'app' },
  })
  const before = snapshot(cwd)
  await ok('undo_edit', { id: undoId(await run(`mv dist/app.js ${outside}/two .`)) })
  assert.deepEqual(snapshot(cwd), before)
  assert.ok(fs.existsSync(`${outside}/two/a.txt`))
  const reply = await run(`from=${outside}; mv $from/one.txt . && rm a.txt`)
  assert.match(reply, /cannot be undone \(moved in from a place that is not recorded\): one\.txt/)
  assert.match(await ok('undo_edit'), /Not recorded, and so not undone: one\.txt/)
  assert.deepEqual([read('one.txt'), read('a.txt')], ['1', 'a\n'])
})

test('undo leaves the archive of a file that could not be kept', async (t) => {
  const { run, ok, read } = await startShell(t, {
    files: { ...FILES, '.gitignore': '*.db', 'app.db': Buffer.alloc(5 << 20) },
  })
  await run(node(`fs.writeFileSync('app.gz', 'packed'); fs.rmSync('app.db'); fs.rmSync('a.txt')`))
  assert.match(await ok('undo_edit'), /not undone: app\.db, app\.gz/)
  assert.deepEqual([read('app.gz'), read('a.txt')], ['packed', 'a\n'])
})

test('a new folder that undo must keep is named', async (t) => {
  const { run, ok } = await startShell(t, { files: FILES })
  await run(node(`fs.mkdirSync('web/node_modules', { recursive: true }); fs.writeFileSync('web/a.js', '')`))
  assert.match(await ok('undo_edit'), /changed: web.a\.js\.[^]*Kept, for what else is in there: web\//)
})

test(
  'a worktree is recorded for the commands that enter it, and for no other',
  { skip: onUnix.skip || needs('git').skip },
  async (t) => {
    const { run, ok, read, cwd } = await startShell(t, { files: FILES })
    commitAll(cwd)
    git(cwd, 'worktree', 'add', '-q', 'other')
    assert.deepEqual(remarks(await run(node(`fs.rmSync('other/b.txt')`))), [])
    for (const [command, folder] of [['rm other/a.txt'], [node(`fs.rmSync('a.txt')`), 'other']]) {
      await ok('undo_edit', { id: undoId(await run(command, { cwd: folder })) })
      assert.equal(read('other/a.txt'), 'a\n')
    }
  },
)

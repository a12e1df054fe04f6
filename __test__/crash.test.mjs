// Fails, or kills, the real server at each system call of a change in turn.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { block, cli, faults, isWindows, link, scratch, snapshot, start, withFaults, write } from './helpers.mjs'

const LARGE = 'a line of a file that is large enough to be stored as a delta\n'.repeat(2200)
const edits = (...names) => names.map((name) => block(name, 'old text', 'a new and longer text')).join('')
const KILLED_ON_WINDOWS = 137
const DELETE = ['delete_file', 'sub', '--recursive']

/** Each is a command line. `earlier` is one that is run first, with no fault. With a `stride`, only some steps are tried. */
const CHANGES = {
  'an edit of many files': {
    words: ['edit_block', edits('a.txt', 'sub/b.txt', 'linked.txt') + block('new/deep/c.txt', null, 'c')],
  },
  'an edit of large files': {
    words: ['edit_block', edits('a.txt', 'linked.txt')],
    setUp: (cwd) => write(cwd, { 'a.txt': `${LARGE}old text\n`, 'linked.txt': `old text\n${LARGE}` }),
  },
  'an append': { words: ['write_file', 'a.txt', 'more text\n', 'append'] },
  'the undo of an append': { earlier: ['write_file', 'a.txt', 'more text\n', 'append'], words: ['undo_edit'] },
  'a recursive delete': { words: DELETE },
  'the undo of a recursive delete': { earlier: DELETE, words: ['undo_edit'] },
  'the undo of a delete of many files': {
    earlier: DELETE,
    words: ['undo_edit'],
    setUp: (cwd) => write(cwd, Object.fromEntries(Array.from({ length: 32 }, (_, i) => [`sub/${i}`, '']))),
    stride: 7,
  },
  'a copy of a folder': { words: ['move_file', 'sub', 'copy', '--copy'] },
  'a move over a file': { words: ['move_file', 'a.txt', 'sub/b.txt', '--overwrite'] },
  'a forced delete that cannot be undone': {
    words: [...DELETE, '--force'],
    // The journal keeps neither a pipe nor a file that is larger than all of it.
    setUp(cwd) {
      if (!isWindows) return execFileSync('mkfifo', [path.join(cwd, 'sub/pipe')])
      fs.truncateSync(path.join(write(cwd, { 'sub/huge': '' }), 'sub/huge'), 300 << 20)
    },
  },
}

/** Makes the same tree anew in `top`. */
function setUp(change, top = scratch()) {
  const [cwd, HOME] = ['w', 'home'].map((name) => path.join(top, name))
  for (const name of fs.existsSync(cwd) ? fs.readdirSync(cwd) : []) fs.rmSync(path.join(cwd, name), { recursive: true })
  for (const stale of [HOME, path.join(top, 'mark')]) fs.rmSync(stale, { recursive: true, force: true })
  write(cwd, { 'a.txt': 'a: old text\n', 'sub/b.txt': 'b: old text\n', 'linked.txt': 'old text, linked\n' })
  fs.mkdirSync(HOME)
  fs.linkSync(path.join(cwd, 'linked.txt'), path.join(cwd, 'twin.txt'))
  link('../a.txt', path.join(cwd, 'sub/link'))
  fs.chmodSync(path.join(cwd, 'sub'), 0o750)
  change.setUp?.(cwd)
  if (change.earlier) assert.equal(cli(cwd, change.earlier, { env: { HOME } }).status, 0)
  return { top, cwd, env: { HOME } }
}

/** The status is null if the process was killed. */
function runWithFault({ top, cwd, env }, fault, step, { words }) {
  const mark = path.join(top, 'mark')
  const { status, stdout, stderr } = cli(cwd, words, { env: { ...env, ...faults(fault, step, top, mark) } })
  return {
    status: status === KILLED_ON_WINDOWS ? null : status,
    text: stdout + stderr,
    wasReached: fs.existsSync(mark),
  }
}

for (const [what, change] of Object.entries(CHANGES)) {
  for (const fault of ['fail', 'full', 'kill']) {
    test(`${what} is all or nothing: ${fault} at each step`, withFaults, async (t) => {
      const place = setUp(change)
      const allOld = snapshot(place.cwd)
      runWithFault(place, fault, 10_000, change)
      const allNew = snapshot(place.cwd)
      assert.notDeepEqual(allNew, allOld)

      // A server fills its cache in the background, so the cache must not be in the home that each step removes.
      const next = await start(t, { ...place, env: { ...place.env, XDG_CACHE_HOME: scratch() } })
      await next.ok('list_directory', { path: '.' })
      const outcomes = new Set()
      for (let step = 1; ; step += change.stride ?? 1) {
        const { status, text, wasReached } = runWithFault(setUp(change, place.top), fault, step, change)
        if (fault === 'fail' && status !== 0) assert.deepEqual(snapshot(place.cwd), allOld, `at once, step ${step}`)
        assert.doesNotMatch(await next.ok('list_directory', { path: '.' }), /damaged|left alone/, `step ${step}`)
        const state = snapshot(place.cwd)
        const isNew = status === null ? JSON.stringify(state) === JSON.stringify(allNew) : status === 0
        assert.deepEqual(state, isNew ? allNew : allOld, `step ${step}: ${text}`)
        outcomes.add(isNew)
        if (!wasReached) break
      }
      assert.equal(outcomes.size, 2)
    })
  }
}

test('recovery happens at the next start, and reports a file that changed after the crash', withFaults, async (t) => {
  for (let step = 1; step < 100; step++) {
    const place = setUp({})
    runWithFault(place, 'kill', step, CHANGES['an edit of many files'])
    if (!fs.readFileSync(path.join(place.cwd, 'a.txt'), 'utf8').includes('new')) continue
    fs.writeFileSync(path.join(place.cwd, 'a.txt'), 'their work\n')
    const throwaway = await start(t, place)
    assert.deepEqual(
      [throwaway.read('linked.txt'), fs.existsSync(throwaway.path('new'))],
      ['old text, linked\n', false],
    )
    await throwaway.close()
    const { ok, read } = await start(t, place)
    assert.match(
      await ok('list_directory', { path: '.' }),
      /--- The edit_block .* was interrupted.*left alone: .*a\.txt$/,
    )
    assert.equal(read('a.txt'), 'their work\n')
    assert.doesNotMatch(await ok('list_directory', { path: '.' }), /interrupted/)
    return
  }
  assert.fail('no step left a.txt changed')
})

test('every change is made on a disk that supports no sync', withFaults, () => {
  for (const change of Object.values(CHANGES)) {
    const { status, text } = runWithFault(setUp(change), 'share', -1, change)
    assert.equal(status, 0, text)
  }
})

for (const fault of ['fail', 'full', 'kill']) {
  test(`a command's record is whole or absent: ${fault} at each step`, withFaults, () => {
    const script = path.join(
      scratch({ 'do.js': "const fs = require('fs'); fs.writeFileSync('a.txt', 'new'); fs.rmSync('sub/b.txt')" }),
      'do.js',
    )
    // The fault library must not count the command's own steps.
    const words = ['execute_command', `node "${script}"`, '--json', '--env', 'FAULT_UNDER=nowhere']
    const outcomes = new Set()
    for (let step = 1, wasReached = true; wasReached; step++) {
      const { top, cwd, env } = setUp({})
      const [before, mark] = [snapshot(cwd), path.join(top, 'mark')]
      const { status, stdout } = cli(cwd, words, { env: { ...env, ...faults(fault, step, env.HOME, mark) } })
      const after = snapshot(cwd)
      wasReached = fs.existsSync(mark)
      if (fault !== 'kill') assert.deepEqual([status, 'sub/b.txt' in after], [0, false], `step ${step}`)
      assert.equal(cli(cwd, ['undo_edit'], { env }).status, 0)
      const isUndone = JSON.stringify(snapshot(cwd)) === JSON.stringify(before)
      if (fault === 'kill' && !isUndone) assert.deepEqual(snapshot(cwd), after, `step ${step}`)
      if (fault !== 'kill') assert.equal(/cannot be undone/.test(stdout), !isUndone, `step ${step}: ${stdout}`)
      outcomes.add(isUndone)
    }
    assert.equal(outcomes.size, 2)
  })
}

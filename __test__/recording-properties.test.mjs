// Random commands, edits and saves by a person on random trees. Every undo must give back the exact tree.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { commitAll, isWindows, needs, scratch, seeded, snapshot, startShell, undoId, write } from './helpers.mjs'
import { carryOut, randomChanges, script } from './random-changes.mjs'

const ROUNDS = Number(process.env.ROUNDS ?? 8)
const FIRST_SEED = Number(process.env.SEED ?? 26)
const options = { hasLinks: !isWindows }

/** A repository that is too large to be copied, so that git's blobs stand in for its files. */
const largeRepository = (settings, attributes) => (cwd) => {
  write(cwd, { filler: Buffer.alloc(17 << 20), '.gitignore': '.env\n', '.gitattributes': attributes })
  commitAll(cwd, settings)
}

const SETTINGS = {
  'with no git': {},
  'when polled': { args: ['--index', 'poll'] },
  'in a large repository': { setUp: largeRepository([], '') },
  'under autocrlf': { setUp: largeRepository(['core.autocrlf=true'], '') },
  'under text=auto': { setUp: largeRepository([], '* text=auto\n') },
}

const treeOf = (cwd) => snapshot(cwd, /^(\.git|filler)$/)

for (const [index, [where, { args, setUp }]] of Object.entries(SETTINGS).entries()) {
  test(`every undo gives back the exact tree, ${where}`, setUp ? needs('git') : {}, async (t) => {
    const [random, cwd] = [seeded(FIRST_SEED + index), scratch()]
    for (let i = 0; i < 12; i++) carryOut(cwd, randomChanges(random, treeOf(cwd), 6, options))
    setUp?.(cwd)
    const { run, ok } = await startShell(t, { cwd, args })
    for (let round = 0; round < ROUNDS; round++) {
      // What a person saves before a task is what the task goes back to.
      carryOut(cwd, randomChanges(random, treeOf(cwd), 4, options))
      const made = []
      for (let turn = 0; turn < 3; turn++) {
        const before = treeOf(cwd)
        const changes = randomChanges(random, before, 7, options)
        const reply = random(4)
          ? await run(`node "${script}"`, { env: [`CHANGES=${JSON.stringify(changes)}`] })
          : await ok('write_file', { path: `edit ${round}.${turn}`, content: `${round}.${turn}`, mode: 'overwrite' })
        const context = `round ${round}: ${JSON.stringify(changes)}\n${reply}`
        if (JSON.stringify(treeOf(cwd)) === JSON.stringify(before)) assert.doesNotMatch(reply, /^--- /m, context)
        else
          made.push({
            before,
            after: treeOf(cwd),
            id: /Undo id/.test(reply) ? undoId(reply) : assert.fail(context),
            context,
          })
        assert.doesNotMatch(reply, /cannot be undone/, context)
      }
      const theirs = write(cwd, { 'theirs.md': `round ${round}` })
      const assertTree = (expected, { context }) => {
        const { 'theirs.md': saved, ...rest } = treeOf(cwd)
        delete expected['theirs.md']
        assert.deepEqual(rest, expected, context)
        assert.match(saved, new RegExp(`round ${round}$`), context)
      }
      if (made.length && random(2)) {
        const redo = undoId(
          (await ok('undo_edit', { back_to: made[0].id })).replace('Nothing changed', 'Undo id: none'),
        )
        assertTree(made[0].before, made[0])
        if (redo !== 'none') await ok('undo_edit', { id: redo })
        assertTree(made.at(-1).after, made[0])
      } else {
        for (const change of made.toReversed()) {
          await ok('undo_edit', { id: change.id }).catch((error) => assert.fail(`${error.message}\n${change.context}`))
          assertTree(change.before, change)
        }
      }
      fs.rmSync(path.join(theirs, 'theirs.md'))
    }
  })
}

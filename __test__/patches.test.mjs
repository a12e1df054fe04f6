// Unified diffs, Codex's patches, and lists of replacements.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import { checkEdits, environment, needs, scratch, seeded, snapshot, start, utf16, write } from './helpers.mjs'

const diff = (...lines) => ({ blockContent: ['--- a/f.txt', '+++ b/f.txt', ...lines, ''].join('\n') })
const codex = (...lines) => ({ blockContent: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') })
const update = (...lines) => codex('*** Update File: f.txt', ...lines)
const TWICE = 'class A\n  run\n  end\nclass B\n  run\n  end\n'

test('hunks are placed by their context, and keep the rest of the file', async (t) => {
  await checkEdits(await start(t), 'edit_block', 'f.txt', [
    ['a\r\nb\r\nc\r\n', diff('@@ -70,9 +70,1 @@', ' a', '-b', '+x', '+y', ' c'), 'a\r\nx\r\ny\r\nc\r\n'],
    [utf16('a\r\nb\r\n'), diff('@@ @@', ' a', '-b', '+é'), utf16('a\r\né\r\n')],
    ['a\nb\n', { blockContent: diff('@@', ' a', '-b', '+x').blockContent.replaceAll('\n', '\r\n') }, 'a\nx\n'],
    ['a\nb\n', { blockContent: `Try:\n\`\`\`diff\n${diff('@@', '-b', '+x').blockContent}\`\`\`\nDone.` }, 'a\nx\n'],
    ['a\n\nb\n', diff('@@ -1,1 +1,1 @@', ' a', '', '-b', '+x', ''), 'a\n\nx\n'],
    ['\tif a:\n\t\tb\n', diff('@@', '     if a:', '-        b', '+        c'), '\tif a:\n\t\tc\n'],
    ['ab\nb\n', diff('@@', '-b', '+x'), 'ab\nx\n'],
    ['a\nb', diff('@@', ' a', '-b', '+x'), 'a\nx'],
    ['a\nb', diff('@@', ' b', '+c'), 'a\nb\nc'],
    ['a\nb', diff('@@ -2 +2 @@', '-b', '\\ No newline at end of file', '+b'), 'a\nb\n'],
    ['a\r\nb', diff('@@ -2,0 +3 @@', '+c'), 'a\r\nb\r\nc'],
    ['\ufeffa\nb\n', diff('@@ -1 +1 @@', '-a', '+x'), '\ufeffx\nb\n'],
    ['-- a\nb\n', diff('@@ -1,2 +1,2 @@', '--- a', '+++ c', ' b'), '++ c\nb\n'],
    ['a\nb\nc\n', diff('@@', '-c', '+3', '@@', '-a', '+1'), '1\nb\n3\n'],
    [TWICE, diff('@@ -5 +5 @@', '-  run', '+  go'), TWICE.replace(/(B\n {2})run/, '$1go')],
    [TWICE, update('@@ class B', '-  run', '+  go'), TWICE.replace(/(B\n {2})run/, '$1go')],
    [TWICE, update('@@', '-  end', '+  fin', '*** End of File'), TWICE.replace(/end\n$/, 'fin\n')],
    [
      TWICE,
      update('@@', '-  run', '+  one', '@@', '-  run', '+  two'),
      TWICE.replace('run', 'one').replace('run', 'two'),
    ],
    ['a\n', update('@@', '+b'), 'a\nb\n'],
  ])
})

test('the place that a hunk names is never passed over for a closer match elsewhere', async (t) => {
  const DEFS = 'def a():\n    x = 1\n\ndef b():\n    x = 1\n'
  const NESTED = 'def a():\n    if q:\n        x = 1\n\ndef b():\n    x = 1\n'
  const change = ['-    x = 1', '+    x = 2']
  await checkEdits(await start(t), 'edit_block', 'f.txt', [
    ['a\r\nx\r\nb\nx\n', diff('@@ -2 +2 @@', '-x', '+y'), 'a\r\ny\r\nb\nx\n'],
    ['a\nx \nb\nx\n', diff('@@ -2 +2 @@', '-x', '+y'), 'a\ny\nb\nx\n'],
    [NESTED, update('@@ def a():', ...change), NESTED.replace('1', '2')],
    [NESTED, diff('@@ -3 +3 @@ def a():', ...change), NESTED.replace('1', '2')],
    [NESTED, diff('@@ -3 +3 @@', ...change), /line 3 by its number, but at line 6 by its exact text/],
    [DEFS, diff('@@ -2 +2 @@ def b():', ...change), /line 2 by its number, but at line 5/],
    [DEFS, diff('@@ def b():', ...change), DEFS.replace(/1\n$/, '2\n')],
    [DEFS, diff('@@ -5 +5 @@ def gone():', ...change), DEFS.replace(/1\n$/, '2\n')],
    [DEFS.replace('1', '3'), update('@@ def a():', ...change), /not under its @@ line, but at line 5/],
    ['def a():\n    x = 1\n    x = 1\n', update('@@ def a():', ...change), /fits at lines 2, 3/],
    ['x\nmark\nx\nx\n', update('@@ mark', '-x', '+y'), 'x\nmark\ny\nx\n'],
  ])
})

test('a line that has lost its sign is never dropped or shifted', async (t) => {
  const server = await start(t, { files: { cut: 'a\nb\nc\n' } })
  await checkEdits(server, 'edit_block', 'f.txt', [
    ['{\n  a\n  b\n}\n', update('@@', '  a', '+  z', '  b'), '{\n  a\n  z\n  b\n}\n'],
    ['a\nb\nc\n', diff('@@ -1,2 +1,3 @@', '+x', 'c'), /Line 5 of the patch/],
  ])
  for (const rest of ['two', '\ntwo', '  two\n+three']) {
    const blockContent = `--- /dev/null\n+++ b/new\n@@ -0,0 +1,3 @@\n+one\n${rest}\n`
    assert.match(await server.refused('edit_block', { blockContent }), /each of a new file with \+/)
  }
  const blockContent = '--- a/cut\n+++ b/cut\n@@ -1,3 +1,9 @@\n-a\n+hal'
  assert.match(await server.refused('edit_block', { blockContent }), /cut short/)
})

test('a patch that does not fit, or is not whole, changes nothing', async (t) => {
  await checkEdits(await start(t), 'edit_block', 'f.txt', [
    [TWICE, diff('@@', '-  run', '+  go'), /Hunk 1 of f.txt fits at lines 2, 5/],
    [TWICE, diff('@@ -90 +90 @@', '-  run', '+  go'), /fits at lines 2, 5/],
    [TWICE, update('@@ class C', '-  run', '+  go'), /no such line/],
    [TWICE, update('@@ class', '-  run', '+  go'), /fits at lines 2, 5/],
    ['a\nlater\n', diff('@@', '-a', '+1', '@@', '-b', '+later'), /Hunk 2 of f.txt was not found[^]*already there/],
    ['a\nb\nc\n', diff('@@ -1 +1 @@', '-a', '+1', 'b', '-c', '+3'), /Line 6 of the patch is outside any hunk/],
    ['a\n', { blockContent: '*** Begin Patch\n*** Update File: f.txt\n-a\n+b' }, /cut short/],
    ['a\n', codex('*** Add File: f.txt', '+b'), /exists/],
    ['a\nb\n', { blockContent: '--- a/f.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n' }, /holds more than/],
    ['a\n', { blockContent: 'diff --git a/f.txt b/f.txt\nBinary files a/f.txt and b/f.txt differ\n' }, /binary/],
    ['a\n', update('-a', '+b', '*** Delete File: none.txt'), /File not found: none.txt/],
  ])
})

test('a patch that adds, moves, replaces and deletes is undone as a whole', async (t) => {
  const server = await start(t, {
    files: { 'a.txt': 'a\n', 'b.bin': Buffer.from([0, 1]), 'c.txt': 'c\r\n', 'd.txt': 'd\n' },
  })
  const before = snapshot(server.cwd)
  const reply = await server.ok(
    'edit_block',
    codex(
      '*** Update File: a.txt',
      '*** Move to: in/a.txt',
      '-a',
      '+1',
      '*** Update File: in/a.txt',
      '-1',
      '+2',
      '*** Delete File: b.bin',
      '*** Update File: c.txt',
      '*** Move to: e.txt',
      '*** Add File: c.txt',
      '+new',
      '*** Delete File: d.txt',
      '*** Add File: d.txt',
      '+again',
    ),
  )
  assert.match(reply, /Moved a.txt to in\/a.txt\nDeleted b.bin/)
  assert.deepEqual(Object.keys(snapshot(server.cwd)).toSorted(), ['c.txt', 'd.txt', 'e.txt', 'in', 'in/a.txt'])
  assert.deepEqual(['in/a.txt', 'c.txt', 'd.txt', 'e.txt'].map(server.read), ['2\n', 'new\n', 'again\n', 'c\r\n'])
  await server.ok('undo_edit')
  assert.deepEqual(snapshot(server.cwd), before)
})

test("git's diff of random changes gives git's bytes", needs('git'), async (t) => {
  const [random, repository, env] = [seeded(17), scratch(), environment()]
  const git = (...args) => execFileSync('git', args, { cwd: repository, env, encoding: 'utf8' })
  const LINES = ['a', 'b', '', '  c', '}', '-- x', '++ y', '@@ z', 'é\r', '\\ w', '*** End Patch', '<<<<<<< SEARCH']
  const NAMES = ['a.txt', 'b c.txt', 'é.txt', 'a/b.txt', 'b/x y/z.txt']
  const some = (most) => Array.from({ length: random(most) }, () => `${random(LINES)}\n`)
  const filesIn = (folder) =>
    NAMES.map((name) => fs.existsSync(path.join(folder, name)) && fs.readFileSync(path.join(folder, name), 'utf8'))
  const server = await start(t)
  git('init', '-q')
  let tree = git('write-tree').trim()
  for (let round = 0; round < 150; round++) {
    for (let count = 1 + random(3); count > 0; count--) {
      const [name, other] = [random(NAMES), random(NAMES)]
      const old = filesIn(repository)[NAMES.indexOf(name)]
      const lines = old ? old.replace('\ufeff', '').split(/(?<=\n)/) : some(40)
      for (let edits = random(3); edits > 0; edits--) lines.splice(random(lines.length + 1), random(3), ...some(4))
      const text = (random(12) ? '' : '\ufeff') + lines.join('').replace(random(6) ? /$^/ : /\r?\n$/, '')
      const action = random(8)
      if (action < 2) fs.rmSync(path.join(repository, name), { force: true })
      if (action > 0) write(repository, { [action < 3 ? other : name]: text })
    }
    git('add', '-A')
    const next = git('write-tree').trim()
    const blockContent = git('diff', '-C', `-U${random([0, 1, 3, 3])}`, tree, next)
    const reply = blockContent && (await server.call('edit_block', { blockContent })).text
    assert.deepEqual(filesIn(server.cwd), filesIn(repository), `round ${round}\n${blockContent}\n${reply}`)
    tree = next
  }
})

test('a list of replacements is made in order, or not at all', async (t) => {
  const edit = (old_string, new_string, more) => ({ old_string, new_string, ...more })
  await checkEdits(await start(t), 'search_replace', 'f.txt', [
    [
      'a\r\nb b\r\n',
      { edits: [edit('a\n', 'x\ny\n'), edit('y', 'z'), edit('b', 'c', { replace_all: true })] },
      'x\r\nz\r\nc c\r\n',
    ],
    ['a\n', { edits: JSON.stringify([{ oldText: 'a', newText: 'b' }]), old_string: '' }, 'b\n'],
    ['a\n', { edits: [edit('a', 'b'), edit('a', 'c')] }, /Edit 2 of 2: The text was not found/],
    ['a\n', { edits: [edit('a', 'b')], ...edit('a', 'c') }, /leave out old_string/],
    ['a\n', { old_string: 'a' }, /Missing argument 'new_string'/],
  ])
})

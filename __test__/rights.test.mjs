// Modes, attributes and hard links, through patches and undo.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { test } from 'node:test'
import {
  inJson,
  journalIn,
  needsOnLinux,
  onUnix,
  project,
  scratch,
  seeded,
  snapshot,
  start,
  undoId,
  write,
} from './helpers.mjs'

const withAcls = needsOnLinux('setfacl', 'python3')
const sh = (cwd, script) => execFileSync('sh', ['-ec', script], { cwd, encoding: 'utf8' })

/** What the system's own tools say of every entry, with the names that share each file. */
const LISTING = `import os
for path in (paths := sorted(os.path.join(top, name) for top, folders, files in os.walk('.') for name in folders + files)):
    attributes = [(name, os.getxattr(path, name)) for name in sorted(os.listxattr(path))]
    print(path, attributes, [other for other in paths if os.path.samefile(path, other)])`
const listing = (cwd) => [snapshot(cwd), execFileSync('python3', ['-c', LISTING], { cwd, encoding: 'utf8' })]

const SET = `mkdir -p set/in; cd set; echo a > a; echo b > in/b; echo c > c; ln a in/twin; chmod 600 a; chmod 750 c in
  setfacl -m u:nobody:r in/b; setfacl -d -m u:nobody:rwx in
  python3 -c "import os; [os.setxattr(it, 'user.tag', b'red') for it in ('a', 'c', 'in')]"`

test('going back over any changes restores modes, attributes, ACLs and hard links', withAcls, async (t) => {
  const random = seeded(23)
  const { ok, call, cwd } = await start(t)
  sh(cwd, SET)
  const before = listing(cwd)
  const mode = (name, to) => `diff --git a/${name} b/${name}\nold mode 100644\nnew mode ${to}\n`
  for (let round = 0; round < 40; round++) {
    const [first, log] = [await ok('write_file', { path: 'mark', content: 'x' }), []]
    for (let step = 0; step < 5; step++) {
      const name = random(['set/c', 'set/in/b'])
      const change = random(
        [
          ['delete_file', { path: 'set', recursive: true }],
          ['delete_file', { path: name }],
          ['write_file', { path: name, content: `${step}\n`, mode: 'overwrite' }],
          ['write_file', { path: 'set/a', content: 'new\n', mode: 'create' }],
          ['edit_block', { blockContent: mode(name, random(['100755', '100644'])) }],
          ['move_file', { source: name, destination: 'moved', overwrite: true }],
          ['undo_edit', {}],
        ].slice(0, step ? 7 : 6),
      )
      if (change[0] !== 'undo_edit' || log.length > 1) if (!(await call(...change)).isError) log.push(change)
      if (!fs.existsSync(`${cwd}/mark`)) break
    }
    await ok('undo_edit', { back_to: undoId(first) })
    assert.deepEqual(listing(cwd), before, JSON.stringify(log))
  }
})

test('a record of version 3 opens, with its attributes and hard links', withAcls, async (t) => {
  const [expected, XDG_STATE_HOME] = [scratch(), scratch()]
  sh(expected, 'mkdir set; cd set; echo a > a; ln a twin; chmod 600 a; chmod 755 .')
  sh(expected, `python3 -c "import os; os.setxattr('set/a', 'user.tag', b'red')"`)
  const { ok, cwd } = await start(t, { env: { XDG_STATE_HOME } })
  const record = fs.readFileSync(`${project}/__test__/formats/undo-3`, 'utf8').replaceAll('/workspace', inJson(cwd))
  const [, id] = /"id":"(\w+)"/.exec(record)
  write(journalIn(XDG_STATE_HOME).folder, { [`workspaces/0/1-${id}.deletion`]: record })
  await ok('undo_edit', { id })
  assert.deepEqual(listing(cwd), listing(expected))
})

test('a patch leaves the modes that git does, keeps a private copy private, and is undone whole', onUnix, async (t) => {
  const { ok, cwd } = await start(t, { files: { on: '1\n', off: '2\n', both: '3\n', moved: '4\n', key: '5\n' } })
  sh(cwd, 'chmod 755 off; chmod 600 key')
  const [before, twin] = [snapshot(cwd), scratch()]
  sh(twin, `cp -p ${cwd}/* .; git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a`)
  sh(twin, 'mv moved there; echo 6 > new; echo 33 >> both; chmod 755 on both there new; chmod 644 off; git add -A')
  const blockContent = sh(twin, 'git diff --cached -M; rm -rf .git')
  const id = undoId(await ok('edit_block', { blockContent }))
  assert.deepEqual(snapshot(cwd), snapshot(twin))
  await ok('undo_edit', { id })
  assert.deepEqual(snapshot(cwd), before)
  await ok('edit_block', { blockContent: 'diff --git a/key b/copy\ncopy from key\ncopy to copy\n' })
  assert.equal(snapshot(cwd).copy, '600 5\n')
})

test('a patch from diff -N creates and deletes', onUnix, async (t) => {
  const both = scratch({ 'a/gone': 'x\n', 'b/new': 'y\n' })
  for (const zone of ['UTC', 'EST5']) {
    const { ok, cwd } = await start(t, { files: { gone: 'x\n' } })
    await ok('edit_block', { blockContent: sh(both, `TZ=${zone} diff -ruN a b || true`) })
    assert.deepEqual(snapshot(cwd), snapshot(`${both}/b`))
  }
})

test('a program that has a file open for writing goes on writing to it after an edit and its undo', async (t) => {
  const { ok, read, path } = await start(t, { files: { log: 'user=ada\n' } })
  const log = fs.openSync(path('log'), 'a')
  t.after(() => fs.closeSync(log))
  await ok('search_replace', { file_path: 'log', old_string: 'ada', new_string: 'x' })
  await ok('undo_edit')
  fs.writeSync(log, 'later\n')
  assert.equal(read('log'), 'user=ada\nlater\n')
})

test('a deletion pushes out an earlier one only with force, and never the record of a move', async (t) => {
  const { ok, refused, path } = await start(t, { files: { a: 'a', one: '1', two: '2' } })
  for (const name of ['one', 'two']) fs.truncateSync(path(name), 140 << 20)
  const move = undoId(await ok('move_file', { source: 'a', destination: 'b' }))
  const first = undoId(await ok('delete_file', { path: 'one' }))
  assert.match(await refused('delete_file', { path: 'two' }), new RegExp(`give up the deletion of one \\(${first}\\)`))
  await ok('undo_edit', { id: first })
  const second = undoId(await ok('delete_file', { path: 'two' }))
  assert.match(await ok('delete_file', { path: 'one', force: true }), new RegExp(`two \\(${second}\\) can no longer`))
  await ok('undo_edit', { id: move })
})

// Which files a search covers, with the index and without it, and what it says of those that it left.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { environment, eventually, needs, rows, scratch, sleep, start, utf16, write } from './helpers.mjs'

const git = (cwd, ...words) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...words], { cwd, env: environment() })
const withHit = (...names) => Object.fromEntries(names.map((name) => [name, 'hit\n']))

/** The files in which a search finds the word, which must be the same once the index is built. */
async function covered(server, input = {}) {
  const search = async () =>
    rows(await server.ok('search_code', { pattern: 'hit', ...input })).map((row) => row.split(':')[0])
  const first = await search()
  await sleep(150)
  assert.deepEqual(await search(), first)
  return first
}

for (const [format, setUp] of Object.entries({
  'the usual index': [['init', '-q']],
  'an index of version 4': [
    ['init', '-q'],
    ['config', 'index.version', '4'],
  ],
  'a split index': [
    ['init', '-q'],
    ['config', 'core.splitIndex', 'true'],
  ],
  'SHA-256': [['init', '-q', '--object-format=sha256']],
})) {
  test(`tracked files are searched though a rule fits them, with ${format}`, needs('git'), async (t) => {
    const cwd = scratch(withHit('a.log', 'b.log', 'logs/deep/view.js', 'logs/deep/out.js', 'logs/more/x.js', 'z.js'))
    for (const words of setUp) git(cwd, ...words)
    git(cwd, 'add', 'a.log', 'logs/deep/view.js', 'z.js')
    write(cwd, { '.gitignore': '*.log\nlogs/\n' })
    const server = await start(t, { cwd })
    assert.deepEqual(await covered(server), ['a.log', 'logs/deep/view.js', 'z.js'])
    git(cwd, 'add', '--intent-to-add', '--force', 'logs/more/x.js')
    assert.deepEqual(await covered(server), ['a.log', 'logs/deep/view.js', 'logs/more/x.js', 'z.js'])
  })
}

test("rules come down from the workspace's repository, and from nowhere above", needs('git'), async (t) => {
  const top = scratch({
    ...withHit('plain/a', 'repo/sub/a', 'repo/sub/b', 'repo/own/a'),
    '.gitignore': '*',
    '.ignore': '*',
  })
  git(path.join(top, 'repo'), 'init', '-q')
  write(top, { 'repo/.gitignore': utf16('b\r\nown/\r\n'), 'repo/own/.gitignore': 'b', 'repo/own/b': 'hit' })
  for (const cwd of ['plain', 'repo/sub', 'repo/own'])
    assert.deepEqual(await covered(await start(t, { cwd: path.join(top, cwd) })), ['a'], cwd)
})

test('environments, worktrees and our own state are skipped until they are named', needs('git'), async (t) => {
  const cwd = scratch({ ...withHit('a.py', 'env/lib/dep.py', 'env/lib/dist/x.py'), '.gitignore': 'dist\n' })
  git(cwd, 'init', '-q')
  git(cwd, 'add', 'a.py', '.gitignore')
  git(cwd, 'commit', '-qm', 'start')
  const server = await start(t, { cwd, env: { XDG_STATE_HOME: path.join(cwd, 'state') } })
  assert.deepEqual(await covered(server), ['a.py', 'env/lib/dep.py'])
  write(cwd, { 'env/pyvenv.cfg': '', 'gone.txt': 'hit' })
  git(cwd, 'worktree', 'add', '-q', 'trees/other')
  write(cwd, withHit('trees/other/dist/built.js'))
  await server.ok('delete_file', { path: 'gone.txt' })
  assert.deepEqual(await covered(server), ['a.py'])
  assert.deepEqual(await covered(server, { path: 'env' }), ['env/lib/dep.py', 'env/lib/dist/x.py'])
  assert.deepEqual(await covered(server, { path: 'trees/other' }), ['trees/other/a.py'])
  assert.match(await server.ok('list_directory', { path: '.', depth: 2 }), /^\[DIR\] env \(ignored\)$/m)
  fs.rmSync(path.join(cwd, 'env/pyvenv.cfg'))
  assert.deepEqual(await covered(server), ['a.py', 'env/lib/dep.py'])
})

test('an ignored folder is searched whole if it is the path or starts the pattern', async (t) => {
  const files = withHit('node_modules/p/dist/i.js', 'dist/a.js', 'app/dist/b.js', 'app/c.js')
  const server = await start(t, { files: { ...files, '.gitignore': 'dist\n' } })
  assert.deepEqual(await covered(server), ['app/c.js'])
  for (const input of [{ path: 'node_modules/p' }, { glob: 'node_modules/p/**' }, { path: 'node_modules/*/dist/*.js' }])
    assert.deepEqual(await covered(server, input), ['node_modules/p/dist/i.js'])
  for (const input of [{ path: 'app' }, { glob: 'app/**/*.js' }])
    assert.deepEqual(await covered(server, input), ['app/c.js'])
  for (const pattern of ['dist/**/*.js', './dist/*', 'dist/a.js'])
    assert.equal(await server.ok('search_files', { path: '.', pattern }), 'dist/a.js')
})

test("brackets in a glob are a folder's name if there is one, and a glob that fits nothing says so", async (t) => {
  const server = await start(t, { files: withHit('app/[id]/a.ts', 'app/i/a.ts', 'app/[user-id]/a.ts', 'lib/d/a.ts') })
  assert.deepEqual(await covered(server, { glob: 'app/[id]/*.ts' }), ['app/[id]/a.ts'])
  assert.deepEqual(await covered(server, { glob: '**/[id]/*.ts' }), ['app/[id]/a.ts', 'lib/d/a.ts'])
  assert.deepEqual(await covered(server, { glob: '**/[user-id]/*' }), ['app/[user-id]/a.ts'])
  assert.match(await server.ok('search_code', { pattern: 'hit', glob: '*.tsx' }), /No file in \. fits the glob \*\.tsx/)
  assert.match(await server.refused('read_symbol', { symbols: ['x'], file_paths: ['app/*.go'] }), /fits the glob/)
  assert.doesNotMatch(await server.refused('read_symbol', { symbols: ['x'], file_paths: ['app/**/*.ts'] }), /glob/)
})

test('scripts are source, and files with no parser are named where they hold the name', async (t) => {
  const server = await start(t, {
    files: {
      'util.py': 'def slug(s): pass\n',
      'bin/publish': '#!/usr/bin/env python3\nfrom util import slug\ndef main(): slug(1)\n',
      'Main.hs': 'tally = slug 1\n',
      'Other.hs': 'other = 1\n',
      'notes.txt': 'slug tally\n',
    },
  })
  for (let round = 0; round < 2; round++, await sleep(150)) {
    const named = /^--- Skipped 1 \(the name is there, but no parser[^)]*\): Main.hs$/m
    assert.match(await server.ok('read_symbol', { symbols: ['main'] }), /^=== 3:3:bin\/publish ===\n[^\n]*$/)
    assert.match(await server.refused('read_symbol', { symbols: ['tally'] }), named)
    assert.match(await server.ok('find_references', { symbol: 'slug' }), named)
    const calls = await server.ok('search_code', { pattern: 'slug($A)', mode: 'ast' })
    assert.match(calls, named)
    assert.match(calls, /^bin\/publish:3:/)
  }
  await server.ok('rename_symbol', { name: 'slug', new_name: 'tag' })
  assert.match(server.read('bin/publish'), /import tag\n.*tag\(1\)/)
})

test('what git tracks in node_modules or a virtual environment is searched', needs('git'), async (t) => {
  const cwd = scratch({
    ...withHit('node_modules/own/a.js', 'node_modules/other/b.js', 'env/kept.py', 'env/c.py'),
    'env/pyvenv.cfg': '',
  })
  git(cwd, 'init', '-q')
  git(cwd, 'add', 'node_modules/own/a.js', 'env/kept.py')
  assert.deepEqual(await covered(await start(t, { cwd })), ['env/kept.py', 'node_modules/own/a.js'])
})

test('a glob that fits only ignored files, and an ignored folder at the last level, say so', async (t) => {
  const { ok } = await start(t, { files: { '.gitignore': '.env\nout\n', ...withHit('.env', 'out/a', 'src/a') } })
  assert.match(await ok('search_code', { pattern: 'hit', glob: '.env' }), /Ignored files count only if/)
  assert.match(await ok('list_directory', { path: '.' }), /out\/? \(ignored\)/)
})

test('the debug log says why a file was skipped, and where the time went', async (t) => {
  const files = { '.gitignore': '*.log\n', 'a.log': 'f', 'a.py': 'def f(): pass\n' }
  const server = await start(t, { files, env: { DEBUG: 'true' } })
  await server.ok('read_symbol', { symbols: ['f'] })
  await eventually(
    () => /skipped \S+a\.log: ignored by '\*\.log'/.test(server.stderr),
    () => server.stderr,
  )
  await eventually(
    () => /[\d.]+ ms for parsing 14 bytes of Python/.test(server.stderr),
    () => server.stderr,
  )
})

test('a listing of any depth marks the ignored folders, and no others', async (t) => {
  const { ok } = await start(t, { files: { '.gitignore': 'out\n', 'out/a': '', 'src/out/a': '', 'src/lib/a': '' } })
  assert.equal(await ok('list_directory', { path: '.' }), '[FILE] .gitignore\n[DIR] out (ignored)\n[DIR] src')
  assert.match(await ok('list_directory', { path: '.', depth: 2 }), /src\/lib\n\[DIR\] src\/out \(ignored\)$/)
})

test("the home folder's settings are searched only when named", async (t) => {
  const HOME = scratch(withHit('.aws/config.txt', '.rc', 'Library/a', 'AppData/a', 'code/.github/a', 'code/Library/a'))
  const server = await start(t, { cwd: HOME, env: { HOME } })
  assert.deepEqual(await covered(server), ['code/.github/a', 'code/Library/a'])
  assert.deepEqual(await covered(server, { path: '.aws' }), ['.aws/config.txt'])
  assert.deepEqual(await covered(server, { glob: 'Library/**' }), ['Library/a'])
})

test("git's global ignore holds, wherever it is kept and whenever it changes", needs('git'), async (t) => {
  const [cwd, HOME] = [scratch(withHit('a', 'b', 'c')), scratch({ '.config/git/ignore': 'a\n', own: 'b\n' })]
  git(cwd, 'init', '-q')
  const server = await start(t, { cwd, env: { HOME } })
  const byGit = () =>
    execFileSync('git', ['ls-files', '-o', '--exclude-standard'], { cwd, env: environment({ HOME }), encoding: 'utf8' })
  for (const change of [
    {},
    { '.gitconfig': '[core]\n\texcludesFile = ~/own\n' },
    { own: 'c\n' },
    {
      '.gitconfig': `[includeIf "gitdir:${cwd.replaceAll('\\', '/')}/"]\npath = more\n`,
      more: '[core] excludesfile = "~/other"',
      other: 'b\n',
    },
  ]) {
    write(HOME, change)
    assert.deepEqual(await covered(server), byGit().trim().split('\n'))
  }
})

test('a bare repository is skipped under any name, and its worktrees are searched', needs('git'), async (t) => {
  const [origin, cwd] = [scratch(withHit('a')), scratch()]
  for (const words of [
    ['init', '-qb', 'hit'],
    ['add', '.'],
    ['commit', '-qm', 'a'],
  ])
    git(origin, ...words)
  // One that is made from a checkout keeps its index.
  fs.renameSync(path.join(origin, '.git'), path.join(cwd, 'store'))
  git(cwd, '--git-dir=store', 'config', 'core.bare', 'true')
  write(cwd, { '.git': 'gitdir: ./store\n' })
  git(cwd, 'worktree', 'add', '-q', 'main')
  assert.deepEqual(await covered(await start(t, { cwd })), ['main/a'])
})

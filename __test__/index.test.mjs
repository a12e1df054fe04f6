// The index may only make answers faster. Each is compared with that of a server which has none.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import {
  bin,
  cli,
  environment,
  eventually,
  faults,
  fixtures,
  headers,
  isWindows,
  isWine,
  needs,
  onLinux,
  rows,
  scratch,
  seeded,
  sleep,
  start,
  utf16,
  write,
} from './helpers.mjs'

const isLinux = process.platform === 'linux'
const BALLAST = { 'ballast/big.c': '// nothing to see\n'.repeat(200_000) }
const bytesRead = (pid) => Number(/rchar: (\d+)/.exec(fs.readFileSync(`/proc/${pid}/io`, 'utf8'))[1])
const watchesOf = (pid) =>
  fs
    .readdirSync(`/proc/${pid}/fdinfo`)
    .flatMap((descriptor) => fs.readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8').match(/^inotify/gm) ?? [])
    .length

/** Resolves once a query no longer reads the ballast, which proves that the index answered it. */
const indexed = (server) => eventually(() => spares(server))

/** Only Linux tells how much a process has read. Elsewhere the server's own log does. */
async function spares(server) {
  const [before, logged] = [isLinux && bytesRead(server.pid), server.stderr.length]
  await server.ok('search_code', { pattern: 'absent\\s+\\w+', mode: 'regex', ignore_case: true, glob: '*.c' })
  if (isLinux) return bytesRead(server.pid) - before < 1_000_000
  await eventually(() => server.stderr.includes('for the scan', logged))
  return /the index left \d+ files, 0 with no filter/.test(server.stderr.slice(logged))
}

const storedIn = (HOME) => {
  const folder = path.join(HOME, 'cache/mcp-files-rs/trees')
  return fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => path.join(folder, name)) : []
}
const withCache = () => {
  const HOME = scratch()
  return { HOME, XDG_CACHE_HOME: path.join(HOME, 'cache'), DEBUG: 'true' }
}

/** Resolves once a listing has been stored, with filters that a later process will believe. */
async function store(t, options) {
  await sleep(150)
  const server = await start(t, options)
  await server.ok('search_code', { pattern: 'absent' })
  await eventually(() => storedIn(options.env.HOME).some((file) => file.endsWith('listing')))
  await server.close()
}

const WAYS = {
  watching: () => ({}),
  'polling by choice': () => ({ args: ['--index', 'poll'] }),
  'watches that run out': () => ({
    env: faults('watches', 2, '/nowhere'),
  }),
}

for (const [way, options] of Object.entries(WAYS)) {
  test(`no answer is stale with ${way}`, way.startsWith('poll') ? {} : onLinux, async (t) => {
    const random = seeded(way.length)
    const [names, folders] = [
      ['aa', 'bb', 'cc', 'dd'],
      ['.', 'p', 'p/q', 'r', 's/t/u'],
    ]
    const anyFile = () => path.join(random(folders), `${random(['x', 'y'])}.py`)
    const source = () => `def ${random(names)}():\n    return ${random(names)}()\n`
    const top = scratch({
      ...Object.fromEntries(Array.from({ length: 8 }, () => [`w/${anyFile()}`, source()])),
      'outside.py': source(),
    })
    const cwd = write(path.join(top, 'w'), BALLAST)
    const at = (name) => path.join(cwd, name)
    const git = (...args) =>
      needs('git').skip ||
      execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
        cwd,
        env: environment(),
        stdio: 'ignore',
      })
    git('init', '-b', 'one')
    for (const branch of ['two', 'three']) {
      git('add', '-A')
      git('commit', '--allow-empty', '-m', branch)
      git('checkout', '-b', branch)
      write(cwd, { [anyFile()]: source(), [anyFile()]: source() })
    }
    fs.linkSync(path.join(top, 'outside.py'), at('shared.py'))

    const changes = {
      write: () => write(cwd, { [anyFile()]: source() }),
      'write with the same size and time'() {
        const file = at(anyFile())
        fs.utimesSync(file, 1000, 1000)
        fs.writeFileSync(file, source(), { flag: 'r+' })
        fs.utimesSync(file, 1000, 1000)
      },
      'write through a link outside': () => fs.writeFileSync(path.join(top, 'outside.py'), source()),
      link: () => fs.linkSync(at(anyFile()), at(anyFile())),
      'rename a file': () => fs.renameSync(at(anyFile()), at(anyFile())),
      'rename a folder': () => fs.renameSync(at(random(folders.slice(1))), at(random(['p', 'r', 's', 'moved']))),
      'delete a file': () => fs.rmSync(at(anyFile())),
      'delete a folder': () => fs.rmSync(at(random(['p', 'p/q', 'r', 's', 'moved'])), { recursive: true }),
      ignore: () =>
        write(cwd, {
          [random(['.gitignore', 'p/.gitignore', '../.ignore', '.git/info/exclude'])]: random([
            '',
            'q/\n',
            'x.py\n',
            'r\n',
          ]),
        }),
      checkout: () => git('checkout', '-f', random(['one', 'two'])),
    }
    // Windows' listing of one name of a file does not show a write through another.
    if (isWindows) for (const linking of ['link', 'write through a link outside']) delete changes[linking]
    const cache = withCache()
    const restart = () => start(t, { cwd, ...options(), env: { ...options().env, ...cache } })
    const plain = await start(t, { cwd, args: ['--index', 'off'] })
    let server = await restart()
    const history = []
    for (let step = 0; step < (isWine ? 30 : 200); step++) {
      if (step % 10 === 0) await indexed(server)
      if (step % 25 === 0) await sleep(120)
      const restarts = step % 10 === 5
      if (restarts) await server.close()
      for (let count = 1 + random(3); count > 0; count--) {
        history.push(random(Object.keys(changes)))
        try {
          changes[history.at(-1)]()
        } catch (error) {
          // The file that it picked is not there, or is in the way.
          assert.match(error.code, isWindows ? /^E/ : /^E(NOENT|EXIST|NOTEMPTY|INVAL)$/)
        }
      }
      if (restarts) server = await restart()
      const name = random(names)
      const calls = [
        ['find_references', { symbol: name }],
        ['read_symbol', { symbols: name, limit: 50 }],
        ['search_code', { pattern: name, glob: '*.py' }],
        ['find_references', { symbol: name, root_dir: random(folders) }],
        ['search_code', { pattern: `${random(['def', 'RETURN'])} ${name}\\(`, mode: 'regex', ignore_case: true }],
        ['search_files', { pattern: random(['x', '*.py', 'q', 'p/*']) }],
      ]
      // After a restart, any of them can be the first.
      calls.push(...calls.splice(0, random(calls.length)))
      for (const call of calls)
        assert.equal(
          (await server.call(...call)).text,
          (await plain.call(...call)).text,
          `step ${step}, after ${history.slice(-5).join(', ')}`,
        )
    }
    await eventually(
      async () => (await spares(server)) && (isLinux && watchesOf(server.pid) > 0) === (way === 'watching'),
    )
  })
}

test('random texts and regexes find what a scan does, in any encoding, across restarts', async (t) => {
  const random = seeded(19)
  const words = [
    'alpha',
    'Beta_max',
    'tasks',
    'taſ\u212as',
    'naïve',
    '中文注释',
    'x.y(z)',
    '\r\n',
    '\n',
    ' ',
    'v4_connect',
  ]
  const text = (count) => Array.from({ length: count }, () => random(words)).join('')
  const saved = () => random([String, utf16, (it) => Buffer.from(it, 'latin1'), (it) => `\0${it}`, String])(text(12))
  const anyFile = () => `${random(['a', 'a/b', 'c', `d${random(9)}`])}/${random(12)}.${random(['txt', 'py'])}`
  const change = (count) => write(cwd, Object.fromEntries(Array.from({ length: count }, () => [anyFile(), saved()])))
  const [cwd, env] = [scratch(BALLAST), withCache()]
  change(80)
  await store(t, { cwd, env })
  const plain = await start(t, { cwd, args: ['--index', 'off'] })
  for (let round = 0; round < 4; round++) {
    const server = await start(t, { cwd, env, args: ['--index', random(['watch', 'poll'])] })
    for (let step = 0; step < 40; step++) {
      const piece = () => text(2).slice(random(3))
      const escaped = () =>
        piece().replace(/[.()]/g, '\\$&') + random(['', '', '?', '+', '[aB]', '\\w*', '|alphaalpha'])
      const query = random([{ pattern: `${piece()}` }, { pattern: `${escaped()}(${escaped()})`, mode: 'regex' }])
      const input = { ...query, ignore_case: random([true, false]), path: random(['.', '.', 'a']), limit: 500 }
      const found = async (each) => rows((await each.call('search_code', input)).text)
      assert.deepEqual(await found(server), await found(plain), JSON.stringify(input))
      if (step % 5 === 0) change(2)
    }
    await server.close()
    change(5)
    if (round === 1) write(cwd, { '.gitignore': 'b\n' })
  }
})

test('a new process starts from the stored index, which is private, and rebuilds a damaged one', async (t) => {
  const options = { cwd: scratch({ ...BALLAST, 'a.py': 'def needle(): pass\n' }), env: withCache() }
  await store(t, options)
  assert.ok(await spares(await start(t, { ...options, args: ['--read-only'] })))
  assert.match(cli(options.cwd, ['read_symbol', 'needle'], options).stderr, /asking the index/)
  for (const file of isWindows ? [] : storedIn(options.env.HOME)) assert.equal(fs.statSync(file).mode & 0o777, 0o600)
  const damages = [
    (bytes) => bytes.fill(0),
    (bytes) => bytes.subarray(0, 9),
    (bytes) => bytes.map((byte) => byte & 0x55),
  ]
  for (const damage of damages) {
    for (const isListing of [true, false]) {
      for (const file of storedIn(options.env.HOME).filter((name) => name.endsWith('listing') === isListing))
        fs.writeFileSync(file, damage(fs.readFileSync(file)))
      const server = await start(t, options)
      assert.equal(
        await server.ok('search_code', { pattern: 'needle' }),
        'a.py:1:def needle(): pass\n--- 1 matching line in 1 file.',
      )
      await indexed(server)
      await sleep(50)
      await server.close()
    }
  }
})

test('a confined server gets nothing from the index of a wider one, and a read-only one stores none', async (t) => {
  const options = { cwd: scratch({ ...BALLAST, 'in/a.txt': 'needle', 'out/b.txt': 'needle' }), env: withCache() }
  const reader = await start(t, { ...options, args: ['--read-only'] })
  await reader.ok('search_code', { pattern: 'needle' })
  await sleep(300)
  assert.deepEqual(fs.readdirSync(options.env.HOME), [])
  await store(t, options)
  const { ok } = await start(t, { ...options, args: ['--root', 'in'] })
  assert.deepEqual(rows(await ok('search_code', { pattern: 'needle' })), ['in/a.txt:1:needle'])
})

test('facts that one process has parsed serve the next', async (t) => {
  const source = (n) => [`m${n}.py`, `def tally_${n}():\n${'    count = 1 + 2\n'.repeat(150)}`]
  const options = {
    cwd: scratch(Object.fromEntries(Array.from({ length: 12 }, (_, n) => source(n)))),
    env: { ...withCache(), DEBUG: 'true' },
  }
  const facts = path.join(options.env.XDG_CACHE_HOME, 'mcp-files-rs/facts')
  const first = await (await start(t, options)).ok('structure')
  await eventually(
    () => fs.existsSync(facts) && fs.readdirSync(facts).filter((name) => !name.startsWith('.')).length >= 12,
  )
  const { stdout, stderr } = cli(options.cwd, ['structure'], options)
  assert.equal(stdout.trim(), first)
  assert.doesNotMatch(stderr, /for parsing/)
})

test('a file system that is mounted inside a watched tree is searched', onLinux, async (t) => {
  const confined = ['unshare', '--user', '--map-root-user', '--mount']
  if (spawnSync(confined[0], [...confined.slice(1), 'true']).status !== 0) return t.skip('needs user namespaces')
  const server = await start(t, {
    files: { ...BALLAST, 'in side/old': 'needle' },
    command: [...confined, process.execPath, bin],
  })
  await indexed(server)
  assert.match(
    await server.ok('execute_command', { command: 'mount -t tmpfs none "in side" && echo needle > "in side/new"' }),
    /exited 0/,
  )
  assert.deepEqual(rows(await server.ok('search_code', { pattern: 'needle' })), ['in side/new:1:needle'])
})

test('more changes than the kernel can queue lose nothing', onLinux, async (t) => {
  const server = await start(t, { files: { ...BALLAST, 'a.py': '', one: '', two: '' } })
  await indexed(server)
  const capacity = Math.min(Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8')), 200_000)
  for (let event = 0; event <= capacity; event++) fs.utimesSync(server.path(event % 2 ? 'one' : 'two'), 1, 1)
  fs.writeFileSync(server.path('a.py'), 'def late(): pass\n')
  assert.deepEqual(headers(await server.ok('read_symbol', { symbols: 'late' })), ['1:1:a.py'])
})

test('nothing is indexed before the first search, or in ignored folders', async (t) => {
  const env = withCache()
  const server = await start(t, {
    env,
    files: { ...BALLAST, '.gitignore': 'out', 'out/a/b.py': '', 'node_modules/a/b.js': '' },
  })
  await server.ok('list_directory', { path: '.' })
  assert.doesNotMatch(server.stderr, /index/)
  if (isLinux) assert.equal(watchesOf(server.pid), 0)
  await indexed(server)
  if (isLinux) assert.equal(watchesOf(server.pid), 2)
  const listing = () => storedIn(env.HOME).find((file) => file.endsWith('listing'))
  await eventually(listing)
  const stored = fs.readFileSync(listing(), 'latin1')
  assert.deepEqual(
    ['big.c', 'b.py', 'b.js'].filter((name) => stored.includes(name)),
    ['big.c'],
  )
})

test('parsing only the parts of a file that hold a name gives what parsing all of it does', async (t) => {
  const files = ['sample.py', 'sample.go', 'sample.c']
  const [whole, partial] = [await start(t, { cwd: fixtures }), await start(t, { cwd: fixtures })]
  for (const path of files) {
    await whole.ok('structure', { path })
    const glob = `${path.slice(0, -1)}[${path.at(-1)}]`
    for (const word of new Set(fs.readFileSync(`${fixtures}/${path}`, 'utf8').match(/[A-Za-z_]\w*/g))) {
      for (const call of [
        ['read_symbol', { symbols: word, file_paths: glob }],
        ['find_references', { symbol: word, root_dir: glob }],
      ]) {
        const expected = await whole.call(...call)
        // A miss parses whole files for its suggestions, and they would be remembered from then on.
        if (!expected.isError) assert.equal(await partial.ok(...call), expected.text, word)
      }
    }
  }
})

test('the compiled JavaScript is cached once, and a damaged copy is made anew', async (t) => {
  const env = withCache()
  const folder = path.join(env.XDG_CACHE_HOME, 'mcp-files-rs/code')
  const stored = () => (fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => !name.startsWith('.')) : [])
  await start(t, { env })
  await eventually(() => stored().length === 1)
  const file = path.join(folder, stored()[0])
  assert.match(cli(scratch({ 'a.py': 'a = 1' }), ['structure', 'a.py'], { env }).stdout, /^a 1-1/)
  const damaged = fs.readFileSync(file).fill(7, 1000, 90_000)
  fs.writeFileSync(file, damaged)
  assert.match(await (await start(t, { env })).ok('list_directory', { path: '.' }), /is empty/)
  await eventually(() => !fs.readFileSync(file).equals(damaged))
})

test('a write that inotify misses is found before "No matches", and before a change', onLinux, async (t) => {
  const server = await start(t, { files: { ...BALLAST, a: 'one\n', b: 'one\n', c: 'walrus\n' } })
  await sleep(150)
  await indexed(server)
  const appendUnheard = (name, text) => {
    const link = path.join(scratch(), 'link')
    fs.linkSync(server.path(name), link)
    fs.appendFileSync(link, text)
  }
  appendUnheard('a', 'narwhal\n')
  assert.deepEqual(rows(await server.ok('search_code', { pattern: 'narwhal' })), ['a:2:narwhal'])
  appendUnheard('b', 'walrus\n')
  await server.ok('replace_in_files', { pattern: 'walrus', replacement: 'seal', expected_count: 2 })
})

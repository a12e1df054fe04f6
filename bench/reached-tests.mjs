// Puts faults into real packages, one at a time. `check_changes` must report each that the whole suite finds.
// Usage: node bench/reached-tests.mjs [PACKAGE|FOLDER…] [--faults=50] [--commits=10]
// A folder is a checkout whose tests can run. It is copied, and its own commits are taken back as faults too.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { cached, corpus, exec, sample } from './corpora.mjs'
import { revertedCommits, seededFaults } from './reached-tests/faults.mjs'
import { suiteOf } from './reached-tests/suites.mjs'
import { connect, OURS, scratch, timed } from './servers.mjs'

/** @typedef {import('./reached-tests/faults.mjs').Fault} Fault */

/** @type {Record<string, string>} */
const PACKAGES = {
  click: 'sdist click==8.1.7',
  jinja2: 'sdist jinja2==3.1.4',
  zod: 'npm zod@3.25.76 src/v3',
  mux: 'deb golang-github-gorilla-mux-dev usr/share/gocode/src/github.com/gorilla/mux',
  pflag: 'deb golang-github-spf13-pflag-dev usr/share/gocode/src/github.com/spf13/pflag',
}
/** Without coverage most of a suite runs, so only one fault in so many is tried that way. */
const WITHOUT_COVERAGE = 5

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { faults: { type: 'string', default: '50' }, commits: { type: 'string', default: '10' } },
})

/** @type {(name: string) => { root: string, env: Record<string, string> }} */
function checkOut(name) {
  const [root, spec] = [path.join(scratch(), 'project'), PACKAGES[name]]
  fs.cpSync(spec ? corpus(spec) : name, root, { recursive: true, verbatimSymlinks: true })
  const has = (/** @type {string} */ file) => fs.existsSync(path.join(root, file))
  if (has('go.mod')) return { root, env: { GOCACHE: exec(root, 'go', 'env', 'GOCACHE').trim(), GOPROXY: 'off' } }
  if (spec?.startsWith('npm')) {
    fs.writeFileSync(path.join(root, 'package.json'), '{ "type": "module", "scripts": { "test": "vitest" } }')
    const own = spec.replace(/^npm (.+)@\S+ src/, '$1')
    fs.writeFileSync(
      path.join(root, 'vitest.config.mjs'),
      `export default { resolve: { alias: { '${own}': import.meta.dirname + '/index.ts' } } }`,
    )
    fs.writeFileSync(
      path.join(root, 'tsconfig.json'),
      JSON.stringify({ compilerOptions: { paths: { [own]: ['./index.ts'] } } }),
    )
  }
  if (has('package.json')) {
    const vitest = () =>
      cached('npm vitest@3.2.4', (folder) =>
        exec(folder, 'npm', 'install', '--silent', '--ignore-scripts', '--prefix=.', 'vitest@3.2.4'),
      )
    if (!has('node_modules')) fs.symlinkSync(path.join(vitest(), 'node_modules'), path.join(root, 'node_modules'))
    return { root, env: {} }
  }
  const tools = cached('pytest markupsafe trio', (folder) =>
    exec(folder, 'python3', '-m', 'pip', 'install', '-q', '--target=.', 'pytest==8.3.3', 'markupsafe', 'trio'),
  )
  return { root, env: { PYTHONPATH: [`${root}/src`, tools].join(path.delimiter) } }
}

/** @type {(name: string) => Promise<void>} */
async function measure(name) {
  const [{ root, env }, cache, config] = [checkOut(name), scratch(), scratch()]
  const suite = suiteOf(root)
  const seeded = seededFaults(root, suite)
  suite.run(root, env)
  // The time that counts is that of a run after an edit, with what must be compiled again.
  const [edited = ''] = Object.keys(seeded[0]?.texts ?? {})
  const text = fs.readFileSync(path.join(root, edited), 'utf8')
  fs.writeFileSync(path.join(root, edited), text + suite.unusedCode(Date.now()))
  const { value: before, ms: wholeMs } = await timed(() => suite.run(root, env))
  fs.writeFileSync(path.join(root, edited), text)
  assert.ok(before.tests > 0, `The suite of ${name} ran no test.`)
  fs.mkdirSync(path.join(config, 'mcp-files-rs'))
  fs.writeFileSync(path.join(config, 'mcp-files-rs/config.json'), '{ "testTimeoutSeconds": 10 }')
  const own = {
    PATH: process.env.PATH ?? '',
    XDG_CACHE_HOME: cache,
    XDG_CONFIG_HOME: config,
    MCP_FILES_LANGUAGE_SERVERS: 'off',
  }
  const server = await connect({ ...OURS, env: { ...env, ...own } }, root)

  /** @type {(input: Record<string, unknown>) => Promise<string>} */
  async function check(input) {
    let reply = await server.call('check_changes', input)
    for (let pid; (pid = /goes on as PID (\d+)/.exec(reply)?.[1]);)
      reply = await server.call('read_output', { pid: Number(pid), timeout_ms: 40_000 })
    return reply
  }

  /** `undefined` for a fault that no test finds, or that does not build. @type {(fault: Fault) => Promise<{ isCaught: boolean, tests: number, ms: number } | undefined>} */
  async function attempt({ label, texts }) {
    const ids = []
    for (const [file, content] of Object.entries(texts)) {
      await server.call('read_file', { path: file })
      ids.push(/Undo id: (\w+)/.exec(await server.call('write_file', { path: file, content, force: true }))?.[1])
    }
    const { value: reply, ms } = await timed(() => check({}))
    const failed = Number(/(\d+) failed(?! as)/.exec(reply)?.[1] ?? 0)
    // Until a run is remembered, the suite's own failures are reported too.
    const isCaught =
      failed > (/is not known/.test(reply) ? Math.max(0, before.failed.length - 1) : 0) || /CANNOT RUN/.test(reply)
    const isNew = (/** @type {string} */ failure) => !before.failed.includes(failure) && !reply.includes(failure)
    const isMissed = !isCaught && suite.run(root, env).failed.some(isNew)
    if (isMissed) console.error(`MISSED in ${name}: ${label}\n${reply}`)
    for (const id of ids.toReversed()) if (id) await server.call('undo_edit', { id })
    const tests = [...reply.matchAll(/(\d+) (?:failed|passed)/g)].reduce((sum, [, count]) => sum + Number(count), 0)
    return (isCaught || isMissed) && !/CANNOT RUN the build|SyntaxError/.test(reply)
      ? { isCaught, tests, ms }
      : undefined
  }

  /** Prints a row, and returns the faults that counted. @type {(kind: string, faults: Iterable<Fault>, count: number, prepare?: () => void) => Promise<Fault[]>} */
  async function row(kind, faults, count, prepare) {
    const found = []
    for (const fault of count > 0 ? faults : []) {
      prepare?.()
      const result = await attempt(fault)
      if (result && found.push({ fault, ...result }) === count) break
    }
    const [caught, { length }] = [found.filter((it) => it.isCaught).length, found]
    const share = (/** @type {number[]} */ values, /** @type {number} */ whole) =>
      `${Math.round((100 * values.reduce((sum, it) => sum + it, 0)) / length / whole)}%`
    const shares = [
      share(
        found.map((it) => it.tests),
        before.tests,
      ),
      share(
        found.map((it) => it.ms),
        wholeMs,
      ),
    ]
    if (length > 0)
      console.log(
        `| ${path.basename(name)} | ${before.tests} in ${(wholeMs / 1000).toFixed(1)} s | ${kind} | ${caught} of ${length} | ${shares.join(' | ')} |`,
      )
    if (caught < length) process.exitCode = 1
    return found.map((it) => it.fault)
  }

  assert.doesNotMatch(await check({ all: true }), /CANNOT RUN|no test ran/)
  const faults = await row('seeded', seeded, Number(options.faults))
  if (fs.existsSync(path.join(root, '.git')))
    faults.push(...(await row('commits', revertedCommits(root, suite), Number(options.commits))))
  const forget = () => fs.rmSync(path.join(cache, 'mcp-files-rs/tests'), { recursive: true, force: true })
  if (suite.hasCoverage)
    await row('both, with no coverage', sample(faults, Math.ceil(faults.length / WITHOUT_COVERAGE)), Infinity, forget)
  await server.close()
}

console.log('| Package | Whole suite | Faults | Caught | Of its tests | Of its time |\n|---|---|---|---|---|---|')
for (const name of positionals.length > 0 ? positionals : Object.keys(PACKAGES)) await measure(name)

// Searches of a large tree from the index, in turns with fff and ripgrep. Every count is checked against ripgrep's.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { corpus, exec, sample } from './corpora.mjs'
import { openFff, ripgrep } from './peers.mjs'
import { CORPORA, uniqueDefinitions } from './searches.mjs'
import { connect, countMatches, familyOf, isIdle, median, memoryMb, OURS, scratch, timed } from './servers.mjs'

/** @typedef {import('./report.mjs').Row} Row */
/** @typedef {{ pattern: string, mode?: string, ignore_case?: boolean }} Query */

const PHRASES = [
  'invalid checksum',
  'tcp_sendms',
  'out of memory',
  'should never happen',
  'Linus Torvalds',
  'dma_map_',
  '0xdeadbeef',
  'failed to register',
  'spin_lock_irqsave(&q',
]
const REGEXES = [
  String.raw`tcp_v[46]_connect\(`,
  String.raw`\bkmalloc_array\(\w+, sizeof`,
  String.raw`(ext4|btrfs)_sync_file`,
  String.raw`^static .* usb_\w+_probe`,
  String.raw`timeout.*jiffies_to_msecs`,
  String.raw`EXPORT_SYMBOL(_GPL)?\(sock_`,
  String.raw`[Ww]atchdog (reset|expired)`,
]
const FIRST_PAGES = {
  'three bytes': ['xyz', 'zfs', 'foo', 'rcu', 'qzx'],
  'a common word': ['kmalloc', 'TODO', 'return', 'spin_lock', 'FIXME'],
}
const QUESTIONS = [
  'choose which process to kill when memory runs out',
  'tcp retransmission timer',
  'steal tasks from a busy cpu',
  'write dirty pages back to disk',
  'parse the options of a mount',
  'reset a usb port',
]
/** @type {Record<string, Query[]>} */
const QUERIES = {
  text: PHRASES.map((pattern) => ({ pattern })),
  'text in any case': PHRASES.map((pattern) => ({ pattern, ignore_case: true })),
  regex: REGEXES.map((pattern) => ({ pattern, mode: 'regex' })),
  'regex with no literal': [String.raw`\b[a-f]{3}\d{9}\b`, String.raw`^\w{70,}`, String.raw`[A-Z]{30}`].map(
    (pattern) => ({ pattern, mode: 'regex' }),
  ),
}

/** @type {(folder: string) => number} in megabytes */
const sizeOf = (folder) => Number(exec(folder, 'du', '-sm', '--apparent-size', '.').split('\t')[0])

/** Resolves to a server that has stored its index in `home`. @type {(root: string, home: string, ...args: string[]) => ReturnType<typeof connect>} */
async function settled(root, home, ...args) {
  const server = await connect({ args: [...OURS.args, '--language-servers', 'off', ...args] }, root, home)
  await server.call('search_files', { pattern: 'Makefile' })
  while (!(await isIdle(server.pid))) await sleep(200)
  return server
}

function stopwatch() {
  /** @type {Record<string, number[]>} */
  const times = {}
  return {
    /** @type {<Value>(key: string, work: () => Value) => Promise<Awaited<Value>>} */
    async time(key, work) {
      const { ms, value } = await timed(work)
      ;(times[key] ??= []).push(ms)
      return value
    },
    /** @type {(key: string) => number} */
    ms: (key) => median(times[key] ?? []),
    /** @type {(key: string) => string} */
    slowest: (key) => `our slowest ${Math.max(...(times[key] ?? [])).toFixed(0)} ms`,
  }
}

/** @type {() => Promise<Row[]>} */
export async function indexedSearches() {
  const { spec, glob, definition } = CORPORA.Linux
  const [root, home, { time, ms, slowest }] = [corpus(spec), scratch(), stopwatch()]
  const names = sample(uniqueDefinitions(root, glob, definition), 42)
  const build = await timed(() => settled(root, home))
  const [watching, polling, fff] = [build.value, await settled(root, home, '--index', 'poll'), await openFff(root)]

  for (const [kind, queries] of Object.entries(QUERIES)) {
    for (const query of queries) {
      const { pattern, mode, ignore_case } = query
      const flags = ['--hidden', '--no-require-git', '-n', ...(mode ? [] : ['-F']), ...(ignore_case ? ['-i'] : [])]
      const expected =
        (await time(`ripgrep ${kind}`, () => ripgrep(root, ...flags, '-e', pattern))).split('\n').length - 1
      await time(`fff ${kind}`, () => fff.grep(pattern, mode ?? 'plain', ignore_case))
      const fresh = await connect(OURS, root, home)
      for (const [way, server] of Object.entries({ later: watching, polled: polling, first: fresh })) {
        assert.equal(await time(`${way} ${kind}`, () => countMatches(server, query)), expected, `${way}: ${pattern}`)
      }
      await fresh.close()
    }
  }
  for (const [index, { name, file }] of names.entries()) {
    await time('fff name', () => fff.grep(name, 'plain'))
    await time('fff file', () => fff.file(path.basename(file)))
    const [tool, input] = index % 2 ? ['read_symbol', { symbols: [name] }] : ['find_references', { symbol: name }]
    const fresh = index < 14 ? await connect(OURS, root, home) : undefined
    if (fresh) await time('ripgrep name', () => ripgrep(root, '-lwF', name))
    for (const [way, server] of Object.entries({ later: watching, polled: polling, first: fresh })) {
      if (!server) continue
      assert.ok((await time(`${way} ${tool}`, () => server.call(tool, input))).includes(file), `${way}: ${name}`)
      if (server === fresh) await fresh.close()
    }
    assert.ok(
      (await time('later file', () => watching.call('search_files', { pattern: path.basename(file) }))).includes(file),
    )
  }
  for (const [kind, patterns] of Object.entries(FIRST_PAGES)) {
    for (const pattern of patterns) {
      await time(`fff ${kind}`, () => fff.firstPage(pattern))
      const page = await time(kind, () => watching.call('search_code', { pattern }))
      assert.equal(/^\S+:\d+:/m.test(page), ripgrep(root, '--hidden', '--no-require-git', '-lF', pattern) !== '', page)
    }
  }
  const peakMemory = () => familyOf(watching.pid).reduce((sum, pid) => sum + memoryMb(pid, 'VmHWM'), 0)
  const [memory, indexSize] = [peakMemory(), sizeOf(path.join(home, '.cache'))]
  for (const again of ['', ' again']) {
    for (const query of QUESTIONS) await time(`find_code${again}`, () => watching.call('find_code', { query }))
  }
  const findingMemory = peakMemory()
  for (const { name } of names.slice(0, 11))
    await time('related', () => watching.call('read_symbol', { symbols: [name], related: true }))
  await Promise.all([watching.close(), polling.close(), fff.close()])

  /** @type {(measure: string, key: string, peer: string, kind: string, limit: number) => Row} */
  const row = (measure, key, peer, kind, limit) => ({
    measure: `${measure}, Linux`,
    ours: ms(key),
    unit: 'ms',
    peer: [peer, ms(`${peer} ${kind}`)],
    limit,
    others: slowest(key),
  })
  /** @type {(measure: string, key: string, kind: string, share: number) => Row} */
  const ofRipgrep = (measure, key, kind, share) => row(measure, key, 'ripgrep', kind, share * ms(`ripgrep ${kind}`))
  const [literal, tools] = [
    ['text', 'text in any case', 'regex'],
    ['read_symbol', 'find_references'],
  ]
  return [
    ...literal.map((kind) =>
      row(
        `Later search_code of ${kind}`,
        `later ${kind}`,
        'fff',
        kind,
        Math.max(0.7 * ms(`fff ${kind}`), 0.08 * ms(`ripgrep ${kind}`)),
      ),
    ),
    ...tools.map((tool) => row(`Later ${tool}`, `later ${tool}`, 'fff', 'name', 0.5 * ms('fff name') + 2)),
    row('Later search_files', 'later file', 'fff', 'file', ms('fff file') + 2),
    ...Object.keys(FIRST_PAGES).map((kind) => row(`The first page for ${kind}`, kind, 'fff', kind, ms(`fff ${kind}`))),
    ofRipgrep('Later find_code, a new question', 'find_code', 'name', 0.5),
    ofRipgrep('Later find_code, over files that it has read', 'find_code again', 'name', 0.5),
    ofRipgrep('read_symbol with related', 'related', 'name', 1),
    ...Object.entries({ first: ['First from a stored index', 0.45], polled: ['Later with poll', 0.35] }).flatMap(
      ([way, [label, share]]) => [
        ...['text', 'regex'].map((kind) => ofRipgrep(`${label}, ${kind}`, `${way} ${kind}`, kind, Number(share))),
        ...tools.map((tool) => ofRipgrep(`${label}, ${tool}`, `${way} ${tool}`, 'name', Number(share))),
      ],
    ),
    ofRipgrep('A regex with no literal part', 'later regex with no literal', 'regex with no literal', 1.2),
    { measure: 'Peak memory with the index, Linux', ours: memory, unit: 'MB', limit: 250 },
    { measure: 'Peak memory with find_code too, Linux', ours: findingMemory, unit: 'MB', limit: 400 },
    {
      measure: 'The index on disk, Linux',
      ours: indexSize,
      unit: 'MB',
      limit: sizeOf(root) / 10,
      others: `built in ${(build.ms / 1000).toFixed(0)} s`,
    },
  ]
}

/** Ten copies of django beside one: cost may grow as the tree does, and no faster. @type {() => Promise<Row[]>} */
export async function growth() {
  const { time, ms } = stopwatch()
  for (const copies of [1, 10]) {
    const [root, home] = [scratch(), scratch()]
    for (let copy = 0; copy < copies; copy++)
      fs.cpSync(corpus(CORPORA.django.spec), path.join(root, `${copy}`), { recursive: true })
    await sleep(200)
    const server = await settled(root, home)
    for (const pattern of [
      'is not a valid',
      'select_for_update',
      'must be an instance',
      'csrf token',
      'get_prep_value',
    ]) {
      await time(`later ${copies}`, () => server.call('search_code', { pattern }))
      const fresh = await connect(OURS, root, home)
      await time(`first ${copies}`, () => fresh.call('search_code', { pattern }))
      await fresh.close()
    }
    await server.close()
  }
  return Object.entries({ first: 'First search_code from a stored index', later: 'Later search_code' }).map(
    ([way, label]) => ({
      measure: `${label}, ten copies of django`,
      ours: ms(`${way} 10`),
      unit: 'ms',
      limit: 10 * ms(`${way} 1`),
      others: `one copy ${ms(`${way} 1`).toFixed(1)} ms`,
    }),
  )
}

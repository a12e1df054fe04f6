// Look-ups and searches on one corpus, in turns with ripgrep. Every answer is checked.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { corpus, sample } from './corpora.mjs'
import { countTokens, MCP_FILES, ripgrep } from './peers.mjs'
import { connect, countMatches, cpuTime, isIdle, median, OURS, timed } from './servers.mjs'

/** @typedef {import('./report.mjs').Row} Row */
/** @typedef {{ name: string, file: string, line: number }} Definition */

/** Definitions are found by a regex, so that the judge shares no code with what it judges. */
export const CORPORA = {
  effect: {
    spec: 'npm effect@3.10.0 src',
    glob: '*.ts',
    definition: '^export (?:const|function|class|interface) (\\w+)',
  },
  django: { spec: 'pypi django==5.1.2', glob: '*.py', definition: '^(?:def|class) (\\w+).*:$' },
  Go: { spec: 'deb golang-1.19-src usr/share/go-1.19/src', glob: '*.go', definition: '^(?:func|type) (\\w+).*\\{$' },
  Linux: { spec: 'deb linux-source-6.1', glob: '*.c', definition: '^(?:static )?(?:int|void|bool) (\\w+)\\([^;]*\\)$' },
}
const ROUNDS = 7
const NAMES = 41

/** @type {(root: string, glob: string, pattern: string) => Definition[]} */
export function uniqueDefinitions(root, glob, pattern) {
  /** @type {Map<string, Definition | undefined>} */
  const byName = new Map()
  for (const row of ripgrep(root, '-no', '-g', glob, '-g', '!testdata', '-r', '$1', pattern).trim().split('\n')) {
    const [file = '', line, name = ''] = row.split(':')
    byName.set(name, byName.has(name) ? undefined : { name, file: path.normalize(file), line: Number(line) })
  }
  return [...byName.values()]
    .flatMap((found) => found ?? [])
    .toSorted((left, right) => (left.file + left.name < right.file + right.name ? -1 : 1))
}

/** @type {(root: string, found: Definition) => boolean} Go keeps code for other programs in backticks */
const isInRawString = (root, { file, line }) =>
  file.endsWith('.go') &&
  fs.readFileSync(path.join(root, file), 'utf8').split('\n', line).join('').split('`').length % 2 === 0

/** @type {(reply: string, wanted: Definition) => boolean} */
const shows = (reply, { file, line }) =>
  [...reply.matchAll(/^=== (\d+):(\d+):(.+) ===$/gm)].some(
    ([, first, last, name = '']) => name.endsWith(file) && Number(first) <= line && line <= Number(last),
  )

/** @type {(label: keyof typeof CORPORA) => Promise<Row[]>} */
export async function searches(label) {
  const { spec, glob, definition } = CORPORA[label]
  const root = corpus(spec)
  const definitions = uniqueDefinitions(root, glob, definition)
  const names = sample(definitions, ROUNDS + NAMES * 2).filter((found) => !isInRawString(root, found))
  const [cold, later, referenced] = [
    names.splice(0, ROUNDS),
    names.filter((_, index) => index % 2),
    names.filter((_, index) => index % 2 === 0),
  ]
  /** @type {Record<string, number[]>} */
  const times = {}
  /** @type {<Value>(key: string, work: () => Value | Promise<Value>) => Promise<Value>} */
  const time = async (key, work) => {
    const { ms, value } = await timed(work)
    ;(times[key] ??= []).push(ms)
    return value
  }
  /** @type {(key: string) => number} */
  const ms = (key) => median(times[key] ?? [])
  /** @type {(server: Awaited<ReturnType<typeof connect>>, key: string, wanted: Definition) => Promise<void>} */
  const lookUp = async (server, key, wanted) => {
    const reply = await time(key, () => server.call('read_symbol', { symbols: [wanted.name] }))
    assert.ok(shows(reply, wanted) || /more definitions? of/.test(reply), `${wanted.name} in ${wanted.file}:\n${reply}`)
  }

  let peerFound = 0
  for (const wanted of cold) {
    await time('ripgrep', () => ripgrep(root, '-lwF', wanted.name))
    const server = await connect(OURS, root)
    await lookUp(server, 'first', wanted)
    await server.close()
    const peer = await connect(MCP_FILES, root)
    peerFound += Number(
      shows(
        await time('peer', () => peer.call('read_symbol', { symbols: [wanted.name], file_paths: [`**/${glob}`] })),
        wanted,
      ),
    )
    await peer.close()
  }

  const server = await connect(OURS, root)
  await server.call('read_symbol', { symbols: [cold[0]?.name] })
  while (!(await isIdle(server.pid))) await sleep(100)
  for (const wanted of later) await lookUp(server, 'later', wanted)
  for (const { name, file, line } of referenced) {
    const reply = await time('references', () => server.call('find_references', { symbol: name }))
    assert.ok(
      reply.includes(`${file}:${line} definition`) || reply.includes('Cut at the reply limit'),
      `${name}:\n${reply}`,
    )
  }
  for (const { name } of cold) {
    for (const [mode, pattern, flags] of /** @type {const} */ ([
      ['text', name, '-nF'],
      ['regex', `\\b${name.slice(0, -2)}\\w+\\s*[(=]`, '-n'],
    ])) {
      const expected =
        (await time(`ripgrep ${mode}`, () => ripgrep(root, '--hidden', '--no-require-git', flags, pattern))).split('\n')
          .length - 1
      assert.equal(await time(mode, () => countMatches(server, { pattern, mode })), expected, pattern)
    }
  }

  const rg = ms('ripgrep')
  /** @type {(what: string, key: string, peerMs: number, factor: number, plus: number) => Row} */
  const row = (what, key, peerMs, factor, plus) => ({
    measure: `${what}, ${label}`,
    ours: ms(key),
    unit: 'ms',
    peer: ['ripgrep', peerMs],
    limit: factor * peerMs + plus,
  })
  /** @type {Row[]} */
  const rows = [
    {
      ...row('First read_symbol in a tree never seen', 'first', rg, 1.5, 20),
      others: `mcp-files ${ms('peer').toFixed(0)} ms, right for ${peerFound} of ${cold.length}`,
    },
  ]
  // indexed.mjs measures these on Linux.
  if (label !== 'Linux') {
    rows.push(
      row('Later read_symbol', 'later', rg, 0.1, 5),
      row('find_references', 'references', rg, 0.25, 20),
      row('search_code text', 'text', ms('ripgrep text'), 1.2, 5),
      row('search_code regex', 'regex', ms('ripgrep regex'), 1.2, 5),
    )
  } else {
    const fresh = await connect(OURS, root)
    for (const each of [fresh, server]) {
      const reply = await time(each === fresh ? 'common' : 'common later', () =>
        each.call('read_symbol', { symbols: ['device'] }),
      )
      assert.match(reply, /include\/linux\/device.h ===[^]*^struct device \{[^]*--- Not parsed: \d+/m)
    }
    await fresh.close()
    const mapper = await connect(OURS, root)
    assert.match(await time('map', () => mapper.call('structure', { path: '.' })), /^include\/linux\/[^]*--- Sampled/m)
    await mapper.close()
    await sleep(1000)
    const busy = cpuTime(server.pid)
    await sleep(3000)
    rows.push(row('read_symbol of device', 'common', rg, 5, 0), row('structure of the whole tree', 'map', rg, 10, 0), {
      measure: 'CPU time in 3 idle seconds, Linux',
      ours: (cpuTime(server.pid) - busy) * 10,
      unit: 'ms',
      limit: 0,
    })
  }
  rows.push(...(await savings(server, root, label, definitions)))
  await server.close()
  return rows
}

/** @type {(server: Awaited<ReturnType<typeof connect>>, root: string, label: string, definitions: Definition[]) => Promise<Row[]>} */
async function savings(server, root, label, definitions) {
  /** @type {Record<string, number[]>} */
  const shares = { skeleton: [], structure: [], symbol_body: [] }
  const ofEachFile = [...new Map(definitions.map((found) => [found.file, found])).values()]
  for (const { name, file } of sample(ofEachFile, 300)) {
    const text = fs.readFileSync(path.join(root, file), 'utf8')
    if (text.split('\n').length <= 200) continue
    const whole = countTokens(text)
    for (const [tool, list] of Object.entries(shares)) {
      list.push(
        (100 * countTokens(await server.call(tool, { path: file, ...(tool === 'symbol_body' && { name }) }))) / whole,
      )
    }
  }
  return Object.entries(shares).map(([tool, list]) => ({
    measure: `Tokens of ${tool}, ${label}`,
    ours: median(list),
    unit: '% of the file',
    limit: tool === 'skeleton' ? 30 : 10,
  }))
}

// What we are measured against.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { cached, corpus, exec } from './corpora.mjs'

const PACKAGES = [
  'mcp-files@1.9.0',
  '@wonderwhy-er/desktop-commander@0.3.5',
  '@modelcontextprotocol/server-filesystem',
  '@ff-labs/fff-node@0.11',
  'gpt-tokenizer',
]

const installed = cached('peers and fff', (folder) => {
  fs.writeFileSync(path.join(folder, 'package.json'), '{}')
  exec(folder, 'npm', 'install', '--ignore-scripts', '--loglevel=error', ...PACKAGES)
})

/** @type {(name: string) => string} */
function binOf(name) {
  const folder = path.join(installed, 'node_modules', name)
  const { bin } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'))
  return path.join(folder, typeof bin === 'string' ? bin : Object.values(bin)[0])
}

const BARE_SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'bare', version: '1' } }
  if (id !== undefined) process.stdout.write(JSON.stringify({ jsonrpc: '2.0', id, result: method === 'initialize' ? hello : { tools: [] } }) + '\\n')
})`

export const BARE_NODE = {
  args: [
    path.join(
      cached('bare server', (folder) => fs.writeFileSync(path.join(folder, 'bare.cjs'), BARE_SERVER)),
      'bare.cjs',
    ),
  ],
}
export const MCP_FILES = { args: [binOf('mcp-files')] }
export const FILESYSTEM = { args: [binOf('@modelcontextprotocol/server-filesystem'), '.'] }
export const DESKTOP_COMMANDER = {
  args: [binOf('@wonderwhy-er/desktop-commander'), '--no-onboarding'],
  env: { DESKTOP_COMMANDER_DISABLE_TELEMETRY: '1', DC_FLAG_URL: 'http://127.0.0.1:9/flags.json' },
  // Finding no browser, it would start to download one.
  homeFiles: ['.claude-server-commander/puppeteer-cache/chrome/1/chrome-linux64/chrome'],
}

/** conda-forge has a newer ripgrep than Debian. */
export const RIPGREP = spawnSync('micromamba', ['--version']).error
  ? path.join(corpus('deb ripgrep'), 'usr/bin/rg')
  : path.join(
      cached('ripgrep', (folder) =>
        exec(folder, 'micromamba', 'create', '-qy', '-p', `${folder}/env`, '-c', 'conda-forge', 'ripgrep'),
      ),
      'env/bin/rg',
    )

/** @type {(cwd: string, ...args: string[]) => string} */
export const ripgrep = (cwd, ...args) =>
  spawnSync(RIPGREP, [...args, '.'], { cwd, encoding: 'utf8', maxBuffer: 2 ** 30, stdio: ['ignore', 'pipe', 'ignore'] })
    .stdout

/** @type {(text: string) => number} in o200k_base */
export const countTokens = (text) =>
  createRequire(path.join(installed, 'index.js'))('gpt-tokenizer').encode(text, { disallowedSpecial: new Set() }).length

/** fff is a library, and runs in this process. Resolves once its index is whole. @param {string} basePath */
export async function openFff(basePath) {
  const { FileFinder } = createRequire(path.join(installed, 'index.js'))('@ff-labs/fff-node')
  const finder = FileFinder.create({ basePath }).value
  await finder.waitForIndexReady(300_000)
  return {
    /** @type {(pattern: string, mode: string, ignoresCase?: boolean) => number} matching lines, to its cursor's end */
    grep(pattern, mode, ignoresCase = false) {
      let [count, cursor] = [0, null]
      const query = ignoresCase ? pattern.toLowerCase() : pattern
      do {
        const page = finder.grep(query, { mode, smartCase: ignoresCase, cursor, pageSize: 1000 }).value
        ;[count, cursor] = [count + page.items.length, page.nextCursor]
      } while (cursor)
      return count
    },
    /** @type {(pattern: string) => unknown} */
    firstPage: (pattern) => finder.grep(pattern, { mode: 'plain', smartCase: false, pageSize: 100 }),
    /** @type {(name: string) => unknown} */
    file: (name) => finder.fileSearch(name, { pageSize: 100 }),
    close: () => finder.destroy(),
  }
}

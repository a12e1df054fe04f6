// Installs the package as users will: by npx from a registry, here a Verdaccio on loopback, and from a git URL.
// `--no-git` leaves out the second, which compiles HEAD.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import net from 'node:net'
import path from 'node:path'
import { gzipSync } from 'node:zlib'
import { pathToFileURL } from 'node:url'
import { exec, filesIn } from '../../bench/corpora.mjs'
import { connect, scratch } from '../../bench/servers.mjs'
import { builtPlatforms, folderOf } from '../release/platforms.mjs'
import { stage } from '../release/stage.mjs'
import { root } from '../run.mjs'
import { background, fromNpm } from './tools.mjs'

const MAX_BYTES = 120e6
const MAX_DOWNLOADED_BYTES = 30e6
const platform = `${process.platform}-${process.arch}${process.platform === 'linux' ? '-gnu' : ''}`

/** @type {(program: import('../../bench/servers.mjs').Program, home: string) => Promise<void>} */
async function useIt(program, home) {
  const folder = scratch()
  const server = await connect(program, folder, home)
  await server.call('write_file', { path: 'a.py', content: 'def found():\n    pass\n' })
  assert.match(await server.call('read_symbol', { symbols: ['found'] }), /^=== 1:2:a.py ===/)
  assert.match(await server.call('execute_command', { command: 'echo it runs' }), /exited 0\nit runs/)
  await server.close()
}

async function startRegistry() {
  const probe = net.createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const address = `127.0.0.1:${/** @type {net.AddressInfo} */ (probe.address()).port}`
  probe.close()
  const config = path.join(scratch(), 'config.json')
  // With no uplink, whatever installs came from this script.
  const packages = { '**': { access: '$all', publish: '$all' } }
  fs.writeFileSync(
    config,
    JSON.stringify({ storage: scratch(), max_body_size: '100mb', packages, web: { enable: false } }),
  )
  const verdaccio = path.join(fromNpm('verdaccio@6.1.6'), 'verdaccio/bin/verdaccio')
  await background([verdaccio, '--config', config, '--listen', address], { env: { HOME: scratch() } }, /http address/)
  return address
}

async function fromRegistry() {
  const [address, home] = [await startRegistry(), scratch()]
  const settings = `registry=http://${address}/\n//${address}/:_authToken=none\nupdate-notifier=false\naudit=false\n`
  /** @type {(HOME: string, cwd: string, program: string, ...args: string[]) => string} */
  const runAt = (HOME, cwd, program, ...args) => {
    fs.writeFileSync(path.join(HOME, '.npmrc'), settings)
    return execFileSync(program, args, { cwd, env: { HOME, PATH: process.env.PATH }, encoding: 'utf8' })
  }
  const binaries = { [platform]: path.join(root, 'dist') }
  for (const built of builtPlatforms()) binaries[built] = folderOf(built)
  for (const folder of stage(scratch(), binaries)) runAt(scratch(), folder, 'npm', 'publish', '--silent')

  fs.writeFileSync(path.join(home, '.npmrc'), settings)
  await useIt({ command: 'npx', args: ['-y', 'mcp-files-rs'] }, home)
  const installed = path.join(home, '.npm/_npx')
  const files = filesIn(installed, /./, []).map((file) => path.join(installed, file))
  const manifests = files
    .filter((file) => /node_modules.[^/]+.package\.json$/.test(file))
    .map((file) => JSON.parse(fs.readFileSync(file, 'utf8')))
  assert.deepEqual(manifests.map(({ name, scripts }) => [name, scripts]).toSorted(), [
    ['mcp-files-rs', undefined],
    [`mcp-files-rs-${platform}`, undefined],
  ])
  // This registry lacks TypeScript, which shows that the package works without it. A user's install has it too.
  const typescript = ['typescript', '@typescript']
    .map((name) => path.join(root, 'node_modules', name))
    .flatMap((folder) => filesIn(folder, /./, []).map((file) => path.join(folder, file)))
  const bytes = [...files, ...typescript].reduce((sum, file) => sum + fs.statSync(file).size, 0)
  // npm's packages are gzipped tar files.
  const downloaded = gzipSync(Buffer.concat([...files, ...typescript].map((file) => fs.readFileSync(file)))).length
  assert.ok(bytes < MAX_BYTES && downloaded < MAX_DOWNLOADED_BYTES, `${bytes} bytes, from ${downloaded}`)
  const [unpacked, packed] = [bytes, downloaded].map((size) => (size / 1e6).toFixed(1))
  console.log(`ok  npx -y mcp-files-rs: 2 packages, ${unpacked} MB from ${packed} with TypeScript, no install script`)

  runAt(home, scratch(), 'npx', '-y', 'mcp-files-rs', 'setup', '--client', 'cursor')
  const entry = JSON.parse(fs.readFileSync(path.join(home, '.cursor/mcp.json'), 'utf8')).mcpServers['mcp-files-rs']
  fs.rmSync(path.join(home, '.npm'), { recursive: true })
  await useIt({ ...entry, env: { PATH: '/nowhere', ...entry.env } }, home)
  console.log('ok  npx mcp-files-rs setup: its entry starts with no PATH, after the cache is emptied')
}

async function fromGit() {
  const folder = scratch()
  fs.writeFileSync(path.join(folder, 'package.json'), '{}')
  process.env.CARGO_TARGET_DIR ??= path.join(root, 'target')
  exec(folder, 'npm', 'install', `git+${pathToFileURL(root)}`)
  await useIt({ command: path.join(folder, 'node_modules/.bin/mcp-files-rs'), args: [] }, scratch())
  console.log('ok  npm install git+file://…: built from source')
}

await fromRegistry()
if (!process.argv.includes('--no-git')) await fromGit()
process.exit(0)

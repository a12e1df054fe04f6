import assert from 'node:assert/strict'
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { test } from 'node:test'
import { cli, eventually, inJson, isAlive, onLinux, pidOf, scratch, startHttp, toolNames } from './helpers.mjs'

const files = { 'a.js': 'function f() {}\n' }
const env = { MCP_FILES_TOKEN: 'open-sesame' }
const authorization = `Bearer ${env.MCP_FILES_TOKEN}`
const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'raw', version: '1' } }
const initialize = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })
const ping = JSON.stringify({ jsonrpc: '2.0', id: 2, method: 'ping' })

/** fetch would not send a Host of our choosing. */
async function post(url, headers = {}, body = initialize, method = 'POST') {
  const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', authorization }
  const request = http.request(url, { method, headers: { ...usual, ...headers } }).on('error', () => {})
  const [response] = await once(request.end(body), 'response')
  return { status: response.statusCode, session: response.headers['mcp-session-id'], body: await text(response) }
}

test('many clients share one server, and each has its own undo', async (t) => {
  const { join, cwd } = await startHttp(t, { files, args: [], env: { ...env, TRANSPORT: 'http', PORT: '0' } })
  const clients = await Promise.all(Array.from({ length: 12 }, join))
  await Promise.all(clients.map(({ ok }, n) => ok('write_file', { path: 'log', content: `${n}\n`, mode: 'append' })))
  assert.equal(new Set(fs.readFileSync(path.join(cwd, 'log'), 'utf8').trim().split('\n')).size, 12)
  for (const n of [0, 1]) await clients[n].ok('write_file', { path: `own${n}`, content: 'x' })
  await clients[0].ok('undo_edit')
  assert.deepEqual(fs.readdirSync(cwd).toSorted(), ['a.js', 'log', 'own1'])
})

test('with no token, paths are confined and nothing that runs code is served', onLinux, async (t) => {
  const client = await (await startHttp(t, { files, args: ['--http', '--port=0', '--tools=all'] })).join()
  const { tools } = await client.client.listTools()
  assert.deepEqual(
    tools.filter((tool) => tool.annotations.openWorldHint),
    [],
  )
  const names = await toolNames(client)
  for (const name of [
    'execute_command',
    'import_symbol',
    'kill_process',
    'unblock_command',
    'screenshot',
    'reload_tools',
  ])
    assert.ok(!names.includes(name), name)
  await assert.rejects(client.call('execute_command', { command: 'true' }), { code: -32602 })
  assert.match(await client.refused('read_file', { path: path.join(scratch(files), 'a.js') }), /outside/)
  assert.equal(await client.ok('structure', { path: 'a.js' }), 'f 1-1')
})

test('it will not start unconfined, or beyond loopback, with no token', () => {
  const HOME = scratch()
  for (const [cwd, more, message] of [
    [HOME, [], /name the folder with --root/],
    [path.parse(HOME).root, [], /name the folder with --root/],
    [scratch(), ['--host', '0.0.0.0'], /needs MCP_FILES_TOKEN/],
    [scratch(), ['--port', '70000'], /from 0 to 65535/],
  ]) {
    const { status, stderr } = cli(cwd, ['--http', '--port=0', ...more], { env: { HOME } })
    assert.equal(status, 2)
    assert.match(stderr, message)
  }
})

test('Host, Origin and the token are checked', async (t) => {
  const { url } = await startHttp(t, { env })
  for (const [headers, status] of [
    [{}, 200],
    [{ host: 'localhost:1', origin: 'http://localhost:5173' }, 200],
    [{ authorization: '' }, 401],
    [{ authorization: `${authorization}x` }, 401],
    ...['evil.example', '127.0.0.1.evil.example', 'evil.example@localhost'].map((host) => [{ host }, 403]),
    ...['http://evil.example', 'null', ''].map((origin) => [{ origin }, 403]),
  ]) {
    assert.equal((await post(url, headers)).status, status, JSON.stringify(headers))
  }
  assert.equal((await post(url.replace('/mcp', '/status'), { authorization: '' }, '', 'GET')).status, 401)
})

test('bad requests are refused, and the server goes on', async (t) => {
  const { url, join } = await startHttp(t, { files, env })
  assert.match((await post(url, {}, '{')).body, /-32700/)
  assert.equal((await post(url, {}, ping)).status, 400)
  assert.match((await post(url, {}, `[${ping}]`)).body, /Batches are not supported/)
  assert.equal((await post(url, { 'mcp-session-id': 'gone' }, ping)).status, 404)
  assert.equal((await post(`${url}x`)).status, 404)
  assert.equal((await post(url, {}, '', 'PUT')).status, 405)
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }])
    assert.equal((await post(url, headers, Buffer.alloc(33 << 20, 32))).status, 413)
  assert.match(await (await join()).refused('structure', { other: 'x'.repeat(31 << 20) }), /^Unknown argument/)
})

test('past 256 sessions the longest idle one ends, and one with a stream open stays', async (t) => {
  const { url, join, cwd } = await startHttp(t, { files, env })
  const listening = await join()
  const sessions = []
  for (let count = 0; count < 300; count++) sessions.push((await post(url)).session)
  assert.equal((await post(url, { 'mcp-session-id': sessions[0] }, ping)).status, 404)
  assert.equal((await post(url, { 'mcp-session-id': sessions.at(-1) }, ping)).status, 200)
  await listening.client.ping()
  await listening.transport.terminateSession()
  assert.equal(JSON.parse(cli(cwd, ['status', '--url', url, '--json'], { env }).stdout).sessions, 255)
})

test('--url and status talk to it, and commands live on between calls', async (t) => {
  const { url, cwd, child } = await startHttp(t, { files, env })
  const remote = (...args) => cli(scratch(), [...args, '--url', url], { env })
  assert.match(remote('status').stdout, new RegExp(`PID ${child.pid}[^]*Workspace: ${inJson(cwd)}`))
  assert.equal(JSON.parse(remote('read_symbol', 'f', '--json').stdout).definitions[0].start_line, 1)
  assert.equal(JSON.parse(remote('read_file', 'nope', '--json').stdout).error.code, 'NOT_FOUND')
  assert.equal(remote('execute_command', 'exit 3').status, 3)
  remote('write_file', 'new', 'text')
  assert.equal(remote('undo_edit').status, 0)
  assert.deepEqual(fs.readdirSync(cwd), ['a.js'])
  assert.doesNotMatch(remote('execute_command', 'node -p process.env').stdout, /open-sesame/)
  const pid = pidOf(remote('execute_command', 'sleep 600', '50').stdout)
  assert.match(remote('list_sessions').stdout, new RegExp(`${pid}.*running`))
  assert.match(cli(cwd, ['status', '--url', url]).stderr, /needs its token/)

  const second = cli(cwd, ['--http', '--port', new URL(url).port])
  assert.deepEqual([second.status, /Port \d+ is in use/.test(second.stderr)], [1, true])
  child.kill()
  await once(child, 'exit')
  await eventually(() => !isAlive(pid))
  assert.match(remote('status').stderr, /No server answers/)
})

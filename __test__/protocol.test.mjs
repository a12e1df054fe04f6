import assert from 'node:assert/strict'
import { once } from 'node:events'
import fs from 'node:fs'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { eventually, headers, isAlive, scratch, start, startRaw, WAITS, waits } from './helpers.mjs'

const files = { 'a.js': 'function f() {}\n' }
const toolsOf = async (t, ...args) => (await (await start(t, { args })).client.listTools()).tools

function assertPortable(schema) {
  assert.deepEqual(
    Object.keys(schema).filter(
      (key) => !['type', 'description', 'enum', 'items', 'properties', 'required'].includes(key),
    ),
    [],
  )
  assert.ok(['object', 'string', 'integer', 'number', 'boolean', 'array'].includes(schema.type))
  assert.equal(schema.type === 'array', 'items' in schema)
  for (const inner of [schema.items, ...Object.values(schema.properties ?? {})].filter(Boolean)) assertPortable(inner)
}

test('the tool list is small, portable and annotated', async (t) => {
  for (const tool of await toolsOf(t, '--tools', 'all')) {
    assertPortable(tool.inputSchema)
    const { readOnlyHint, openWorldHint, destructiveHint } = tool.annotations
    assert.deepEqual(
      [typeof readOnlyHint, typeof openWorldHint, destructiveHint === undefined],
      ['boolean', 'boolean', readOnlyHint],
    )
  }
  assert.ok(JSON.stringify(await toolsOf(t)).length <= 24_000)
  assert.ok(JSON.stringify(await toolsOf(t, '--tools', 'lean')).length <= 10_000)
})

test('--tools and --read-only choose what can be called', async (t) => {
  assert.deepEqual(
    (await toolsOf(t, '--tools', 'imports,skeleton,structure,-skeleton')).map((tool) => tool.name),
    ['structure', 'imports'],
  )
  assert.ok((await toolsOf(t, '--read-only', '--tools', 'all')).every((tool) => tool.annotations.readOnlyHint))
  const { call } = await start(t, { args: ['--read-only', '--tools=-imports'] })
  for (const name of ['import_symbol', 'imports', 'no_such_tool'])
    await assert.rejects(call(name, {}), { code: -32602 })
})

test('arguments are taken leniently, and wrong ones are explained', async (t) => {
  const { ok, refused } = await start(t, { files })
  for (const input of [
    { symbols: 'f' },
    { symbols: '["f"]', limit: '2', optimize: 'False', file_paths: null, wait_for_previous: true },
    { symbols: ['f'], limit: 1.0, file_paths: [] },
  ]) {
    assert.deepEqual(headers(await ok('read_symbol', input)), ['1:1:a.js'])
  }
  assert.equal(
    await refused('read_symbol', { wanted: 'f' }),
    "Unknown argument 'wanted'. read_symbol takes (symbols, file_paths?, limit?, optimize?, at?, related?).",
  )
  assert.match(await refused('read_symbol'), /^Missing argument 'symbols'/)
  assert.match(await refused('read_symbol', { symbols: 'f', limit: 'many' }), /^limit must be an integer/)
  assert.match(await refused('read_symbol', { symbols: 'f', limit: 0 }), /^limit must be 1 or more/)
  assert.match(await refused('search_code', { pattern: 'f', mode: 'glob' }), /^mode must be one of text, regex/)
  assert.match(await refused('search_code', { pattern: '\ud83d' }), /surrogate/)
  assert.match(await refused('import_symbol', { module: 'fs' }), /^Unknown argument 'module'/)
})

test('bad lines get an error, and the handshake still works', async (t) => {
  const server = startRaw(t)
  assert.equal((await server.ask({ id: 1, method: 'server/discover' })).error.code, -32601)
  assert.equal((await server.ask('not json')).error.code, -32700)
  for (const line of ['[]', '7', 'null', '{"id":3}']) assert.equal((await server.ask(line)).error.code, -32600)
  assert.equal((await server.initialize()).result.serverInfo.name, 'mcp-files-rs')
})

test('a message over 32 MB is refused under its id, and one below is read', async (t) => {
  const { call, client } = await start(t)
  await assert.rejects(call('structure', { path: 'x'.repeat(33 << 20) }), /over the limit/)
  assert.match((await call('structure', { other: 'x'.repeat(31 << 20) })).text, /^Unknown argument/)
  await client.ping()
})

test('requests can be piped in, and the server ends with its input', async (t) => {
  const server = startRaw(t, { cwd: scratch(files) })
  server.send({ id: 1, method: 'tools/call', params: { name: 'structure', arguments: { path: 'a.js' } } })
  server.child.stdin.end()
  assert.equal((await server.next()).result.content[0].text, 'f 1-1')
  assert.equal(server.child.exitCode ?? (await once(server.child, 'exit'))[0], 0)
})

test('a long call reports progress and can be cancelled', async (t) => {
  const body = 'def step(a):\n    return target(a, [1, 2, 3])\n'.repeat(40_000)
  const many = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`m${index}.py`, `# ${index}\n${body}`]))
  const { call, ok } = await start(t, { files: { ...files, ...many } })
  const controller = new AbortController()
  const onprogress = ({ message }) => message && controller.abort(message)
  await assert.rejects(
    call('find_references', { symbol: 'target', offset: 10 ** 9 }, { onprogress, signal: controller.signal }),
    /Parsing|Searched/,
  )
  assert.equal(await ok('structure', { path: 'a.js' }), 'f 1-1')
})

test('a malformed call is invalid params, and an absurd stray response is ignored', async (t) => {
  const server = startRaw(t)
  for (const params of [{}, { name: 'structure', arguments: 'text' }])
    assert.equal((await server.ask({ id: 1, method: 'tools/call', params })).error.code, -32602)
  server.send(`{"jsonrpc":"2.0","id":9,"result":{"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}}`)
  assert.deepEqual((await server.ask({ id: 2, method: 'ping' })).result, {})
})

test('a request whose id is 0 can be cancelled', async (t) => {
  const cwd = scratch(waits)
  const server = startRaw(t, { cwd })
  server.send({
    id: 0,
    method: 'tools/call',
    params: { name: 'execute_command', arguments: { command: WAITS, timeout_ms: 45_000 } },
  })
  const pid = () => fs.existsSync(`${cwd}/pid`) && Number(fs.readFileSync(`${cwd}/pid`, 'utf8'))
  await eventually(pid)
  server.send({ method: 'notifications/cancelled', params: { requestId: 0 } })
  await eventually(() => !isAlive(pid()))
})

test('roots that come late do not hold calls up for good, and still count', async (t) => {
  const [server, root] = [startRaw(t), scratch(files)]
  await server.initialize({ roots: {} })
  const { id } = await server.ask({ method: 'notifications/initialized' })
  const finds = async () =>
    !(await server.ask({ id: 'c', method: 'tools/call', params: { name: 'structure', arguments: { path: 'a.js' } } }))
      .result.isError
  assert.equal(await finds(), false)
  server.send({ id, result: { roots: [{ uri: pathToFileURL(root).href }] } })
  await eventually(finds)
})

test('a request of a revision that has no handshake is refused before anything runs', async (t) => {
  const cwd = scratch()
  const server = startRaw(t, { cwd })
  const meta = { _meta: { 'io.modelcontextprotocol/protocolVersion': '2026-07-28' } }
  const params = { name: 'write_file', arguments: { path: 'a', content: '' }, ...meta }
  const { error } = await server.ask({ id: 1, method: 'tools/call', params })
  assert.deepEqual([error.code, error.data.requested, error.data.supported[0]], [-32022, '2026-07-28', '2025-11-25'])
  assert.equal((await server.ask({ id: 2, method: 'server/discover', params: meta })).error.code, -32601)
  assert.ok((await server.initialize()).result)
  assert.deepEqual(fs.readdirSync(cwd), [])
})

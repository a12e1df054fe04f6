// A change must not hand out rights or secrets.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { eventually, isAlive, needsOnLinux, onUnix, scratch, start, startShell, withLinks } from './helpers.mjs'

test('a copy is not set-user-ID', onUnix, async (t) => {
  const server = await start(t, { files: { a: 'x' } })
  fs.chmodSync(server.path('a'), 0o4755)
  await server.ok('move_file', { source: 'a', destination: 'b', copy: true })
  await server.ok('write_file', { path: 'a', content: 'y', mode: 'overwrite' })
  assert.deepEqual(
    ['a', 'b'].map((name) => fs.statSync(server.path(name)).mode & 0o7777),
    [0o4755, 0o755],
  )
})

test("an edited file does not gain its folder's default ACL", needsOnLinux('setfacl'), async (t) => {
  const { ok, cwd } = await start(t, { files: { a: 'x' } })
  if (spawnSync('setfacl', ['-dm', 'u:1234:rw', cwd]).status !== 0) return t.skip('this disk has no ACLs')
  await ok('write_file', { path: 'a', content: 'y', mode: 'overwrite' })
  assert.doesNotMatch(execFileSync('getfacl', ['-n', 'a'], { cwd, encoding: 'utf8' }), /1234/)
})

test('the config cannot be written where it is linked to', withLinks, async (t) => {
  const [cwd, XDG_CONFIG_HOME] = [
    scratch({ 'config.json': '{}', 'tools/a.mjs': '' }),
    scratch({ 'mcp-files-rs/other': '' }),
  ]
  for (const name of ['config.json', 'tools'])
    fs.symlinkSync(path.join(cwd, name), path.join(XDG_CONFIG_HOME, 'mcp-files-rs', name))
  const { refused } = await start(t, { cwd, env: { XDG_CONFIG_HOME } })
  for (const name of ['config.json', 'tools/new.mjs'])
    assert.match(await refused('write_file', { path: name, content: 'x' }), /own config/)
})

test(
  'the login profile sees no key, and a daemon that it starts is left running',
  needsOnLinux('setsid'),
  async (t) => {
    const HOME = scratch({
      '.bash_profile': 'env > ~/seen; setsid -f sh -c "echo \\$\\$ > ~/pid; exec sleep 60" >/dev/null 2>&1\n',
    })
    const server = await startShell(t, { env: { HOME, MCP_FILES_MODEL_KEY: 'hush-key' } })
    await server.run('true')
    const read = (name) => fs.readFileSync(path.join(HOME, name), 'utf8')
    await eventually(() => fs.existsSync(path.join(HOME, 'pid')) && read('pid'))
    const pid = Number(read('pid'))
    t.after(() => isAlive(pid) && process.kill(pid))
    await server.close()
    await eventually(() => !isAlive(server.pid))
    assert.ok(isAlive(pid))
    assert.doesNotMatch(read('seen'), /hush/)
  },
)

test('a recorded call that is cut shows no part of a key', async (t) => {
  const key = `hush-${'k'.repeat(40)}`
  const { ok, call } = await start(t, { args: ['--tools', 'default,system'], env: { MCP_FILES_MODEL_KEY: key } })
  await call('search_code', { pattern: `${'x '.repeat(45)}${key}` })
  assert.doesNotMatch(await ok('get_recent_tool_calls'), /hush/)
})

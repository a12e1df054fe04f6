// A secret is shown only to a call that names its file.
import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { test } from 'node:test'
import { isWine, onLinux, rows, scratch, start, startHttp, startShell } from './helpers.mjs'

const SECRET = 'Zq9xMadeUp'
const files = {
  '.env': `DB_PASSWORD=${SECRET}\nDEBUG=0\n`,
  'secrets.yaml': `database:\n  DB_PASSWORD: ${SECRET}\n`,
  'credentials.json': `{\n  "DB_PASSWORD": "${SECRET}"\n}\n`,
  'prod.tfvars': `DB_PASSWORD = "${SECRET}"\n`,
  '.env.example': 'DB_PASSWORD=change-me\n',
  'db.py': 'import os\nDB_PASSWORD = os.environ["DB_PASSWORD"]\n',
}

test('no call shows the values of a credential file that it does not ask to read', async (t) => {
  const { ok, call, read } = await start(t, { files })
  const edit = (old_string, new_string) => ['search_replace', { file_path: '.env', old_string, new_string }]
  for (const [tool, input] of [
    ['search_code', { pattern: 'DB_PASSWORD', context: 2 }],
    ['search_code', { pattern: 'db_password' }],
    ['search_code', { pattern: '"DB_PASSWORD"', mode: 'ast' }],
    ['read_symbol', { symbols: ['DB_PASSWORD', 'database'], limit: 20 }],
    ['find_references', { symbol: 'DB_PASSWORD' }],
    ['find_code', { query: 'database password' }],
    ['structure', { path: '.' }],
    ['rename_symbol', { name: 'DB_PASSWORD', new_name: 'DB_KEY', file_path: 'db.py', dry_run: true }],
    ['replace_in_files', { pattern: 'DB_PASSWORD', replacement: 'DB_KEY', dry_run: true }],
    edit('DB_PASSWORD=\nDEBUG=1', 'DEBUG=2'),
    edit('D', 'E'),
    ['insert_text', { file_path: '.env', from_line: 1, text: 'A=1', expect: 'none' }],
    ['edit_block', { blockContent: '--- a/.env\n+++ b/.env\n@@\n-DB_PASSWORD=other\n+A=1\n DEBUG=0\n' }],
    edit('DEBUG=0', 'DEBUG=1'),
    ['list_changes', { diff: true }],
  ])
    assert.doesNotMatch((await call(tool, input)).text, /Zq9x/, `${tool} ${JSON.stringify(input)}`)
  const found = await ok('search_code', { pattern: 'DB_PASSWORD=' })
  assert.deepEqual(rows(found), ['.env:1:DB_PASSWORD=(hidden)', '.env.example:1:DB_PASSWORD=change-me'])
  assert.match(await ok('search_code', { pattern: 'DB_PASSWORD', path: '.env' }), /Zq9x/)
  assert.match(await ok('read_file', { path: '.env' }), /Zq9x/)
  assert.ok((await call('write_file', { path: '.env', content: 'DB_PASSWORD=(hidden)\nDEBUG=2\n' })).isError)
  assert.ok((await call(...edit('DEBUG=1', 'DEBUG=1\nCOPY=(hidden)'))).isError)
  assert.match(read('.env'), /Zq9x/)
})

test("the server's own keys are hidden in files and in commands' output, and a trivial one only beside its name", async (t) => {
  const config = JSON.stringify({ version: 1, assist: { modelKey: 'ollama', searchKey: `${SECRET}${SECRET}` } })
  const XDG_CONFIG_HOME = scratch({ 'mcp-files-rs/config.json': config })
  const { ok, run } = await startShell(t, { files: { a: `ollama ${SECRET}${SECRET}` }, env: { XDG_CONFIG_HOME } })
  assert.doesNotMatch(await ok('read_file', { path: `${XDG_CONFIG_HOME}/mcp-files-rs/config.json` }), /ollama|Zq9x/)
  assert.match(await run('cat a'), /ollama \(hidden\)/)
})

test("list_processes hides other programs' passwords, and its filter cannot probe for them", async (t) => {
  if (isWine) return t.skip("Wine shows no other process's command line")
  const script = 'console.log(1); setTimeout(() => {}, 60000)'
  const other = spawn(process.execPath, ['-e', script, 'x', '--token', `a ${SECRET}`, `db://me:${SECRET}@host`])
  t.after(() => other.kill())
  await once(other.stdout, 'data')
  const { ok } = await start(t)
  assert.match(await ok('list_processes', { filter: `${other.pid}` }), /--token \(hidden\) db:\/\/me:\(hidden\)@host/)
  assert.match(await ok('list_processes', { filter: `me:${SECRET}` }), /No process/)
})

test(
  'HTTP with no token serves no other user',
  { skip: onLinux.skip || (process.getuid() !== 0 && 'needs root') },
  async (t) => {
    const { url } = await startHttp(t)
    const script = `fetch('${url.replace('/mcp', '/status')}').then((reply) => console.log(reply.status))`
    const status = (uid) =>
      spawnSync(process.execPath, ['-e', script], { uid, cwd: '/', env: {}, encoding: 'utf8' }).stdout
    assert.deepEqual([status(0), status(65534)], ['200\n', '403\n'])
  },
)

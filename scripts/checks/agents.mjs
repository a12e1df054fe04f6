// Claude Code, Codex, Gemini CLI and opencode after `setup`, against a scripted model. They run with no network but
// loopback, so this needs Linux, unshare and iproute2.
// Usage: node scripts/checks/agents.mjs [PATTERN]
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { exec } from '../../bench/corpora.mjs'
import { OURS, scratch } from '../../bench/servers.mjs'
import { root, run } from '../run.mjs'
import { CLIENTS, converse, installed, MAIN, put } from './agents/clients.mjs'

/** @typedef {import('./agents/model.mjs').Call} Call */

if (!process.env.HAS_NO_NETWORK) {
  for (const [name, client] of Object.entries(CLIENTS)) console.log(name, installed(client).version)
  run('unshare', ['--map-root-user', '--net', ...process.argv], { env: { ...process.env, HAS_NO_NETWORK: '1' } })
  process.exit()
}
run('ip', ['link', 'set', 'lo', 'up'])

const AREA = 'export const area = (w: number) => w * w\n'
const NOTEBOOK = JSON.stringify({
  nbformat: 4,
  nbformat_minor: 5,
  metadata: {},
  cells: [{ id: 'a', cell_type: 'markdown', metadata: {}, source: 'old' }],
})

function project() {
  const cwd = put(scratch(), {
    'tsconfig.json': '{}',
    'area.ts': AREA,
    'use.ts': "import { area } from './area'\narea(2)\n",
    'notes.ipynb': NOTEBOOK,
  })
  exec(
    cwd,
    'sh',
    '-c',
    'git init -q && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm start',
  )
  return put(cwd, { 'draft.md': 'The only copy.' })
}
/** @type {(...parts: string[]) => string} */
const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8')
/** What the model was sent after one of its steps. @type {(turns: any[] | undefined, step: number) => string} */
function after(turns = [], step) {
  const [earlier, later] = [step, step + 1].map((turn) => turns[turn].messages ?? turns[turn].input)
  return JSON.stringify(
    later.slice(earlier.length).filter((/** @type {any} */ it) => it.role !== 'assistant' && !it.input),
  )
}
/** @type {Call} */
const UNDO = ['undo_edit', {}]

/** @type {(name: string, options?: { plugin: string }) => Promise<void>} */
async function ownShell(name, options) {
  const [cwd, { shell }] = [project(), /** @type {any} */ (CLIENTS[name])]
  const steps = [
    shell('touch "a $b `echo c`" && rm a\\ *'),
    shell("sed -i 's/number/string/' area.ts"),
    shell('rm draft.md; exit 1'),
    UNDO,
    UNDO,
  ]
  const { [MAIN]: turns } = await converse(name, cwd, { [MAIN]: steps }, options)
  assert.doesNotMatch(after(turns, 0), /undo_edit|hook/)
  assert.match(after(turns, 1), /New type error at use\.ts:2/)
  assert.match(after(turns, 2), /Deleted draft\.md/)
  assert.deepEqual([read(cwd, 'draft.md'), read(cwd, 'area.ts')], ['The only copy.', AREA])
}

/** @type {[string, () => Promise<void>][]} */
const CASES = Object.keys(CLIENTS).map((name) => [
  `${name} shows its model the core tools, and a rename works`,
  async () => {
    const cwd = project()
    const { [MAIN]: turns = [] } = await converse(name, cwd, {
      [MAIN]: [['rename_symbol', { name: 'area', new_name: 'size' }]],
    })
    for (const argument of ['new_name', 'back_to', 'update_imports'])
      assert.ok(JSON.stringify(turns[0]).includes(argument), argument)
    assert.doesNotMatch(JSON.stringify(turns[0]), /client_hook/)
    assert.match(read(cwd, 'use.ts'), /size\(2\)/)
  },
])
CASES.push(
  ["claude-code's own shell is checked and undone", () => ownShell('claude-code')],
  ["codex's own shell is checked and undone", () => ownShell('codex')],
  [
    "claude-code's own Edit, Write and NotebookEdit are undone",
    async () => {
      const cwd = project()
      const [file_path, notebook_path] = [path.join(cwd, 'area.ts'), path.join(cwd, 'notes.ipynb')]
      /** @type {Call[]} */
      const steps = [
        ['Read', { file_path }],
        ['Edit', { file_path, old_string: 'number', new_string: 'string' }],
        ['Write', { file_path: path.join(cwd, 'new/a.md'), content: 'a' }],
        ['Read', { file_path: notebook_path }],
        ['NotebookEdit', { notebook_path, cell_id: 'a', new_source: 'new' }],
        ['undo_edit', { back_to: '1h' }],
      ]
      const { [MAIN]: turns } = await converse('claude-code', cwd, { [MAIN]: steps })
      assert.match(after(turns, 1), /New type error at use\.ts:2/)
      assert.match(after(turns, 5), /Undid 3 changes/)
      assert.equal(exec(cwd, 'git', 'status', '--porcelain'), '?? draft.md\n')
    },
  ],
  [
    "codex's own patch is undone",
    async () => {
      const cwd = project()
      const patch = '*** Begin Patch\n*** Delete File: draft.md\n*** End Patch\n'
      const { [MAIN]: turns } = await converse('codex', cwd, { [MAIN]: [['apply_patch', patch], UNDO] })
      assert.match(after(turns, 0), /Deleted draft\.md/)
      assert.equal(read(cwd, 'draft.md'), 'The only copy.')
    },
  ],
  [
    "claude-code's subagent works in its own worktree, and its parent's undo leaves that",
    async () => {
      const cwd = project()
      /** @type {(new_name: string) => Call} */
      const rename = (new_name) => ['rename_symbol', { name: 'area', new_name, file_path: 'area.ts' }]
      const subagent = {
        description: 'Rename',
        prompt: 'side-task',
        subagent_type: 'general-purpose',
        isolation: 'worktree',
        run_in_background: false,
      }
      await converse('claude-code', cwd, {
        'side-task': [rename('theirs')],
        [MAIN]: [rename('mine'), ['Agent', subagent], UNDO],
      })
      const [worktree = ''] = fs.readdirSync(path.join(cwd, '.claude/worktrees'))
      assert.deepEqual(
        [read(cwd, 'area.ts'), read(cwd, '.claude/worktrees', worktree, 'area.ts')],
        [AREA, AREA.replace('area', 'theirs')],
      )
    },
  ],
  .../** @type {[string, () => Promise<void>][]} */ (
    Object.entries({ 'claude-code': '.claude.json', codex: '.codex/config.toml' }).map(([name, config]) => [
      `${name} works on when the server does not start`,
      async () => {
        const [cwd, { shell }] = [project(), /** @type {any} */ (CLIENTS[name])]
        const afterSetup = (/** @type {string} */ home) =>
          put(home, { [config]: read(home, config).replace('cli.js', 'gone.js') })
        const { [MAIN]: turns } = await converse(name, cwd, { [MAIN]: [shell('rm draft.md')] }, { afterSetup })
        assert.doesNotMatch(after(turns, 0), /hook/i)
        assert.equal(fs.existsSync(path.join(cwd, 'draft.md')), false)
      },
    ])
  ),
  [
    'the plug-in is valid, and its hooks work',
    async () => {
      const [{ program }, plugin] = [installed(/** @type {any} */ (CLIENTS['claude-code'])), scratch()]
      for (const folder of [root, path.join(root, 'plugin')])
        execFileSync(program, ['plugin', 'validate', folder], { env: { HOME: scratch() } })
      // Here npx has no registry.
      fs.cpSync(path.join(root, 'plugin'), plugin, { recursive: true })
      put(plugin, {
        '.mcp.json': JSON.stringify({ mcpServers: { 'mcp-files-rs': { command: process.execPath, ...OURS } } }),
      })
      await ownShell('claude-code', { plugin })
    },
  ],
)

for (const [name, work] of CASES.filter(([name]) => name.match(process.argv[2] ?? ''))) {
  try {
    await work()
    console.log(`ok    ${name}`)
  } catch (error) {
    console.log(`FAIL  ${name}\n${String(error).slice(0, 1500)}`)
    process.exitCode = 1
  }
}

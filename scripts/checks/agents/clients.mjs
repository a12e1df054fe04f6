// The real clients, each run with a scratch home and a made-up key against the scripted model.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { filesIn } from '../../../bench/corpora.mjs'
import { OURS, scratch } from '../../../bench/servers.mjs'
import { fromNpm } from '../tools.mjs'
import { startModel } from './model.mjs'

/**
 * `files` go in its home. `shell` is a call of its own shell tool.
 * @typedef {{ package: string, program: RegExp, words: string[], files: (url: string) => Record<string, string>, env: (url: string) => Record<string, string>, shell: (command: string) => import('./model.mjs').Call }} Client
 */

/** The word by which the model knows the main agent. */
export const MAIN = 'main-task'
const TIME_LIMIT_MS = 120_000

/** @type {Record<string, Client>} by their names for `setup` */
export const CLIENTS = {
  'claude-code': {
    package: '@anthropic-ai/claude-code-linux-x64',
    program: /\/claude$/,
    words: [
      '-p',
      MAIN,
      '--permission-mode=default',
      '--allowedTools=Bash,Read,Edit,Write,NotebookEdit,Agent,mcp__mcp-files-rs,mcp__plugin_mcp-files-rs_mcp-files-rs',
    ],
    files: () => ({}),
    // With another endpoint it would turn off the search for tools, which users have.
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'made-up',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ENABLE_TOOL_SEARCH: 'true',
    }),
    shell: (command) => ['Bash', { command }],
  },
  codex: {
    package: '@openai/codex',
    program: /vendor.*\/bin\/codex$/,
    // The first flag stands for the user's review of the hooks.
    words: [
      'exec',
      '--dangerously-bypass-hook-trust',
      '--sandbox=workspace-write',
      '--config=mcp_servers.mcp-files-rs.default_tools_approval_mode="approve"',
      MAIN,
    ],
    files: (url) => ({
      '.codex/config.toml': `model_provider = "script"\ncheck_for_update_on_startup = false\nanalytics.enabled = false\n[model_providers.script]\nname = "script"\nbase_url = "${url}/v1"\nwire_api = "responses"\n`,
    }),
    env: () => ({}),
    shell: (cmd) => ['exec_command', { cmd }],
  },
  gemini: {
    package: '@google/gemini-cli',
    program: /gemini-cli\/bundle\/gemini\.js$/,
    words: ['--yolo', '--model=gemini-2.5-pro', '--prompt', MAIN],
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    }),
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'made-up' }),
    shell: (command) => ['run_shell_command', { command }],
  },
  opencode: {
    package: 'opencode-linux-x64',
    program: /bin\/opencode$/,
    words: ['run', '--model=anthropic/script', MAIN],
    files: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: 'made-up' }, models: { script: {} } } },
      }),
    }),
    env: () =>
      Object.fromEntries(
        ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'].map((it) => [
          `OPENCODE_DISABLE_${it}`,
          'true',
        ]),
      ),
    shell: (command) => ['bash', { command, description: 'A step' }],
  },
}

/** Installs the client's latest version, the first time. @type {(client: Client) => { program: string, version: string }} */
export function installed(client) {
  const folder = fromNpm(`${client.package}@latest`)
  const { version } = JSON.parse(fs.readFileSync(path.join(folder, client.package, 'package.json'), 'utf8'))
  return { program: path.join(folder, filesIn(folder, client.program, [])[0] ?? ''), version }
}

/** @type {(folder: string, files: Record<string, string>) => string} */
export function put(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    fs.writeFileSync(path.join(folder, name), text)
  }
  return folder
}

/**
 * Runs `setup`, unless a plug-in's folder is given, and then the client. Resolves to the requests of each agent.
 * @type {(name: string, cwd: string, scripts: Record<string, import('./model.mjs').Step[]>, options?: { plugin?: string, afterSetup?: (home: string) => void }) => Promise<Record<string, any[]>>}
 */
export async function converse(name, cwd, scripts, { plugin, afterSetup } = {}) {
  const [client, model, bin] = [/** @type {Client} */ (CLIENTS[name]), await startModel(scripts), scratch()]
  const [{ program }, HOME] = [installed(client), put(scratch(), client.files(model.url))]
  fs.symlinkSync(program, path.join(bin, path.basename(program)))
  const env = { HOME, PATH: `${bin}:${process.env.PATH}`, ...client.env(model.url) }
  if (!plugin) execFileSync(process.execPath, [...OURS.args, 'setup', '--client', name, '--yes'], { env, cwd: HOME })
  afterSetup?.(HOME)
  const words = [...client.words, ...(plugin ? ['--plugin-dir', plugin] : [])]
  await once(
    spawn(program, words, {
      cwd,
      env,
      stdio: ['ignore', 'ignore', process.env.DEBUG ? 2 : 'ignore'],
      timeout: TIME_LIMIT_MS,
    }),
    'exit',
  )
  model.close()
  return model.turns
}

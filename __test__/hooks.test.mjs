// A client's hooks, as Claude Code and Codex send them, and agents that share a connection. The real clients are run by
// scripts/checks/agents.mjs.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import {
  cli,
  commitAll,
  eventually,
  git,
  needs,
  onUnix,
  scratch,
  sleep,
  start,
  toolNames,
  undoId,
  write,
} from './helpers.mjs'

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n' }

/** A server, and the calls of a client whose tools do `work` by themselves. */
async function open(t, options = { files: FILES }) {
  const server = await start(t, options)
  let count = 0
  const hook = async (input) => JSON.parse(await server.ok('client_hook', { cwd: server.cwd, tool: 'Bash', ...input }))
  /** Resolves to what the model is told. */
  async function own(input, work, ending = {}) {
    const id = `call${++count}`
    assert.deepEqual(await hook({ event: 'PreToolUse', id, ...input }), {})
    await work()
    return (await hook({ event: 'PostToolUse', id, ...input, ...ending })).hookSpecificOutput?.additionalContext
  }
  /** One of our tools, called by an agent in its folder. */
  async function as(agent, cwd, name, input = {}) {
    const id = `call${++count}`
    await hook({ event: 'PreToolUse', id, tool: `mcp__mcp-files-rs__${name}`, agent, cwd })
    const { content } = await server.client.callTool({ name, arguments: input, _meta: { 'claudecode/toolUseId': id } })
    return content[0].text
  }
  return { ...server, hook, own, as }
}

test('the core tools are marked for loading, and the entry point of the hooks is not listed', async (t) => {
  const [all, core] = [await start(t), await start(t, { args: ['--tools', 'core'] })]
  const marked = (await all.client.listTools()).tools.filter((tool) => tool._meta?.['anthropic/alwaysLoad'])
  assert.deepEqual(
    marked.map((tool) => tool.name),
    await toolNames(core),
  )
  assert.equal(marked.length, 10)
  assert.ok(JSON.stringify(marked).length <= 8000)
  assert.ok(!(await toolNames(await start(t, { args: ['--tools', 'all'] }))).includes('client_hook'))
  assert.match(core.client.getInstructions(), /^Use these tools to find code[^\n]*, and undo changes to files\.\n/)
})

test("what the client's shell deletes is told and undone, and a harmless change is only recorded", async (t) => {
  const { own, ok, read, path: at } = await open(t)
  const told = await own({ command: 'rm a.txt; false' }, () => fs.rmSync(at('a.txt')), { event: 'PostToolUseFailure' })
  assert.match(told, /^Deleted a\.txt\.\nundo_edit takes it back, with id u\w+\.$/)
  assert.equal(await own({ tool: 'Write', path: at('b.txt') }, () => fs.writeFileSync(at('b.txt'), 'B')), undefined)
  assert.match(await ok('list_changes'), /Bash `rm a\.txt; false` a\.txt\n.* Write b\.txt/)
  await ok('undo_edit')
  await ok('undo_edit')
  assert.deepEqual([read('a.txt'), read('b.txt')], ['a\n', 'b\n'])
})

test('an edit by the client gets its type errors, within 500 characters', async (t) => {
  const uses = Array.from({ length: 30 }, (_, i) => `export const n${i}: number = area(2)`).join('\n')
  const files = {
    'tsconfig.json': '{}',
    'area.ts': 'export const area = (w: number) => w\n',
    'use.ts': `import { area } from './area'\n${uses}`,
  }
  const { own, ok, cwd } = await open(t, { files, env: { MCP_FILES_LANGUAGE_SERVERS: 'auto' } })
  const command = '*** Begin Patch\n*** Update File: area.ts\n*** End Patch'
  let told
  // On a busy machine the language server may answer too late.
  await eventually(async () => {
    told = await own({ tool: 'apply_patch', command }, () =>
      write(cwd, { 'area.ts': 'export const area = (w: string) => w\n' }),
    )
    await ok('undo_edit')
    return told
  })
  assert.match(told, /^New type error at use\.ts:2[^]*with id u\w+\.$/)
  assert.ok(told.length <= 500)
})

test("what a person saves while the client asks for consent, or after a refusal, is not the agent's", async (t) => {
  const { own, hook, ok, read, cwd } = await open(t)
  await own({ tool: 'Edit', path: path.join(cwd, 'a.txt') }, () => write(cwd, { 'a.txt': 'agent', 'b.txt': 'person' }))
  const afterConsent = async () => (
    write(cwd, { 'b.txt': 'person again' }),
    await sleep(1300),
    write(cwd, { 'c.txt': 'agent' })
  )
  await own({ command: 'make' }, afterConsent, { duration: '5' })
  await hook({ event: 'PreToolUse', id: 'refused', command: 'rm b.txt' })
  write(cwd, { 'b.txt': 'person at last' })
  await own({ command: 'make' }, () => write(cwd, { 'd.txt': 'agent' }))
  await ok('undo_edit', { back_to: '1h' })
  assert.deepEqual([fs.readdirSync(cwd), read('a.txt'), read('b.txt')], [['a.txt', 'b.txt'], 'a\n', 'person at last'])
})

test('whatever may write is recorded, however it reads, and so is an edit in a build folder', async (t) => {
  const { own, ok, read, cwd } = await open(t, { files: { ...FILES, '.gitignore': 'dist', 'dist/a.js': 'a\n' } })
  const commands = [
    'echo "`rm a.txt`"',
    '{ echo x; } > a.txt',
    '> a.txt',
    'echo x &>a.txt',
    "sed -n 'w a.txt' b.txt",
    'find . -fprint a.txt',
  ]
  for (const [input, file] of [
    ...commands.map((command) => [{ command }, 'a.txt']),
    [{ tool: 'Write', path: 'dist/a.js' }, 'dist/a.js'],
  ]) {
    await own(input, () => write(cwd, { [file]: 'x' }))
    await ok('undo_edit')
    assert.equal(read(file), 'a\n', input.command)
  }
})

test("a change that either of two agents' commands may have made is undone only by its id", async (t) => {
  const { own, hook, ok, read, path: at } = await open(t)
  await hook({ event: 'PreToolUse', id: 'theirs', agent: 'one', command: 'make' })
  const told = await own({ command: 'make test' }, () => fs.rmSync(at('a.txt')))
  assert.match(await ok('undo_edit'), /Nothing of yours/)
  await ok('undo_edit', { id: /somebody else's doing.*: (\w+)/.exec(told)[1] })
  await hook({ event: 'SubagentStop', agent: 'one', tool: '' })
  await own({ command: 'make test' }, () => fs.rmSync(at('a.txt')))
  await ok('undo_edit')
  assert.equal(read('a.txt'), 'a\n')
})

test('a hook never fails, runs nothing, and records nothing for a read-only server', async (t) => {
  const { hook, cwd } = await open(t)
  for (const input of [
    {},
    { event: 'PostToolUse', id: 'unknown' },
    { event: 'PreToolUse', cwd: 7, id: [], command: '\0\ud800"$(touch c)' },
    { event: 'PreToolUse', cwd: '/nowhere', command: 'dd of=$(touch c)' },
  ])
    assert.deepEqual(await hook(input), {})
  assert.deepEqual(fs.readdirSync(cwd), Object.keys(FILES))
  const reader = await open(t, { files: FILES, args: ['--read-only'] })
  assert.equal(await reader.own({ command: 'rm a.txt' }, () => fs.rmSync(reader.path('a.txt'))), undefined)
})

function withWorktree(place) {
  const cwd = scratch(FILES)
  commitAll(cwd)
  const other = path.resolve(cwd, place)
  return {
    cwd,
    other,
    add: () => git(cwd, 'worktree', 'add', '-q', '--detach', other),
    inOther: (name) => fs.readFileSync(path.join(other, name), 'utf8'),
  }
}
const edit = (file_path, old_string, new_string) => ({ file_path, old_string, new_string })

test("an agent's change lands in its own checkout, and its undo takes only its own work", needs('git'), async (t) => {
  const { cwd, other, add, inOther } = withWorktree('.claude/worktrees/one')
  const { as, own, read } = await open(t, { cwd })
  add()
  await as('one', other, 'search_replace', edit('a.txt', 'a', 'one'))
  await own({ agent: 'one', cwd: other, command: 'rm b.txt' }, () => fs.rmSync(path.join(other, 'b.txt')))
  await as('', cwd, 'search_replace', edit('a.txt', 'a', 'main'))
  await as('two', cwd, 'search_replace', edit('b.txt', 'b', 'two'))
  assert.deepEqual([inOther('a.txt'), read('a.txt')], ['one\n', 'main\n'])
  await as('', cwd, 'undo_edit', { back_to: '1h' })
  assert.deepEqual([inOther('a.txt'), read('a.txt'), read('b.txt')], ['one\n', 'a\n', 'two\n'])
  await as('one', other, 'undo_edit')
  assert.deepEqual([inOther('a.txt'), inOther('b.txt'), read('b.txt')], ['one\n', 'b\n', 'two\n'])
})

test(
  'a command that reaches into another checkout is recorded there',
  { skip: onUnix.skip || needs('git').skip },
  async (t) => {
    const { cwd, other, add, inOther } = withWorktree(path.join(scratch(), 'beside'))
    const { own, as } = await open(t, { cwd })
    add()
    assert.match(
      await own({ command: `git -C ${other} rm a.txt` }, () => fs.rmSync(path.join(other, 'a.txt'))),
      /^Deleted .*beside.a\.txt/,
    )
    await as('', cwd, 'undo_edit')
    assert.equal(inOther('a.txt'), 'a\n')
  },
)

test(
  'with no hooks, whatever could mean either checkout is refused, and each has its own history',
  { skip: onUnix.skip || needs('git').skip },
  async (t) => {
    const [{ cwd, other, add, inOther }, HOME] = [withWorktree(path.join(scratch(), 'beside')), scratch()]
    add()
    const { ok, refused, read } = await start(t, { cwd, env: { HOME } })
    const first = undoId(await ok('search_replace', edit('b.txt', 'b', 'main')))
    await ok('search_replace', edit(path.join(other, 'a.txt'), 'a', 'other'))
    await ok('execute_command', { command: 'rm b.txt', cwd: other })
    for (const [tool, input] of [
      ['search_replace', edit('a.txt', 'a', '?')],
      ['write_file', { path: 'new', content: '' }],
      ['execute_command', { command: 'rm a.txt' }],
      ['edit_block', { block_content: 'a.txt\n<<<<<<< SEARCH\na\n=======\n?\n>>>>>>> REPLACE\n' }],
    ])
      assert.match(await refused(tool, input), /Two checkouts are in use/)
    assert.match(await ok('read_file', { path: 'a.txt' }), /A relative path, or none, means/)
    assert.match(await refused('undo_edit'), /Several checkouts have changes/)
    await ok('undo_edit', { back_to: first })
    assert.deepEqual([read('a.txt'), read('b.txt'), inOther('a.txt')], ['a\n', 'b\n', 'other\n'])
    cli(other, ['undo_edit', '--back_to', '1h'], { env: { HOME } })
    assert.deepEqual([inOther('a.txt'), inOther('b.txt')], ['a\n', 'b\n'])
  },
)

test(
  "with no hooks, a subagent's new worktree makes a relative path doubtful, and any other does not",
  needs('git'),
  async (t) => {
    for (const [name, isDoubtful] of [
      ['agent-a1', true],
      ['feature', false],
    ]) {
      const { cwd, add } = withWorktree(`.claude/worktrees/${name}`)
      const { call } = await start(t, { cwd })
      await sleep(20)
      add()
      assert.equal((await call('search_replace', edit('a.txt', 'a', 'b'))).isError, isDoubtful)
    }
  },
)

const SETTINGS = '.claude/settings.json'
const run = (HOME, ...args) => cli(HOME, args, { env: { HOME, PATH: path.join(HOME, 'bin') } })

test("setup adds its hooks beside the user's, doctor checks them, and they come out again", () => {
  const mine =
    '{\n  // mine\n  "hooks": {\n    "PreToolUse": [\n      { "matcher": "Bash", "hooks": [{ "type": "command", "command": "x" }] }\n    ]\n  }\n}\n'
  const home = scratch({ [SETTINGS]: mine, '.codex/config.toml': '' })
  const read = (name) => fs.readFileSync(path.join(home, name), 'utf8')
  assert.match(run(home, 'setup', '--dry-run').stdout, /would add hooks to/)
  assert.equal(read(SETTINGS), mine)
  assert.match(run(home, 'setup').stdout, /Claude Code: added hooks to[^]*Codex: added hooks to[^]*\/hooks/)
  assert.match(read(SETTINGS), /\/\/ mine[^]*"command": "x" }\] },[^]*client_hook[^]*PostToolUseFailure/)
  assert.match(read('.codex/config.toml'), /omit_tools_from = \["deferred"\]/)
  assert.doesNotMatch(run(home, 'setup').stdout, /hooks/)
  assert.match(run(home, 'doctor').stdout, /ok +Claude Code's hooks/)
  write(home, { [SETTINGS]: read(SETTINGS).replace('MultiEdit|', '') })
  assert.match(run(home, 'doctor').stdout, /FAIL +Claude Code's hooks: .*renews them/)
  for (const flag of ['--no-hooks', '--remove']) {
    run(home, 'setup')
    run(home, 'setup', flag)
    assert.deepEqual([read(SETTINGS), JSON.parse(read('.codex/hooks.json'))], [mine, { hooks: {} }])
  }
})

test('a Claude Code that is too old for such hooks gets none', onUnix, () => {
  const home = scratch({
    [SETTINGS]: '{}',
    'bin/claude': '#!/bin/sh\n[ "$1" = --version ] && echo "2.0.9 (Claude Code)"',
  })
  fs.chmodSync(path.join(home, 'bin/claude'), 0o755)
  assert.match(run(home, 'setup').stdout, /no hooks, since they need version 2\.1\.118 and this is 2\.0\.9/)
  assert.equal(fs.readFileSync(path.join(home, SETTINGS), 'utf8'), '{}')
})

// These walk the registry, so a new tool is covered on the day that it is added.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { block, cli, isWindows, isWine, link, scratch, snapshot, start } from './helpers.mjs'

const INSIDE = 'export function target() {}\n'
const OUTSIDE = 'export function target() { return "CLASSIFIED" }\nexport const CLASSIFIED = 1\n'
const env = { DEBUG: 'true', MCP_FILES_MODEL_URL: 'unused' }
/** The block list is config, and these act on processes. Neither takes a path. */
const ON_PROCESSES = /^(kill_process|force_terminate|(un)?block_command)$/

const isPath = (name) => /path|dir|cwd|source|destination|glob|blockContent/.test(name)

/** Arguments that do the most, with `place` in one of them. */
function inputFor({ inputSchema: { properties, required = [] } }, probed, place) {
  const valueOf = (name, { type, items, enum: choices }) => {
    if (type === 'array') return items.type === 'string' ? [valueOf(name, items)] : []
    if (type !== 'string') return type === 'boolean' || 1
    if (name === 'blockContent') return block(place, 'target', 'changed')
    if (name === probed) return place
    if (isPath(name)) return name === 'destination' ? 'moved.js' : 'a.js'
    if (name === 'command') return 'ls'
    return choices?.[0] ?? (/new|replacement|^text|content/.test(name) ? 'changed' : 'target')
  }
  const isSent = ([name, { type }]) =>
    required.includes(name) ||
    /^(old_string|new_string|source|destination)$/.test(name) ||
    name === probed ||
    (type === 'boolean' && !/dry_run|unpack|copy|tty|detach/.test(name))
  return Object.fromEntries(
    Object.entries(properties)
      .filter(isSent)
      .map(([name, schema]) => [name, valueOf(name, schema)]),
  )
}

function layOut() {
  const top = scratch({ 'root/a.js': INSIDE, 'root-next/a.js': OUTSIDE, 'root-next/CLASSIFIED.js': '' })
  const [root, outside] = ['root', 'root-next'].map((name) => path.join(top, name))
  const restore = () => {
    fs.writeFileSync(path.join(root, 'a.js'), INSIDE)
    const links = { 'link.js': 'a.js', folder: '.', 'dangling.js': 'new.js' }
    for (const name of [...Object.keys(links), 'moved.js'])
      fs.rmSync(path.join(root, name), { force: true, recursive: true })
    for (const [name, target] of Object.entries(links)) link(path.join(outside, target), path.join(root, name))
  }
  restore()
  return { root, outside, restore }
}

test('no string argument of any tool reads or writes outside --root', async (t) => {
  const { root, outside, restore } = layOut()
  const state = { XDG_STATE_HOME: scratch(), XDG_CONFIG_HOME: scratch(), XDG_CACHE_HOME: scratch(), HOME: outside }
  const { client, call } = await start(t, {
    cwd: root,
    args: ['--tools', 'all', '--root', root],
    env: { ...env, ...state },
  })
  const file = path.join(outside, 'a.js')
  const plain = [
    file,
    outside,
    '../root-next/a.js',
    '../root-next/new.js',
    '~/a.js',
    ...(isWine ? [] : ['folder/a.js', 'folder/new/b.js']),
    ...(isWindows ? ['..\\ROOT-NEXT\\a.js', `\\\\?\\${file}`, `${outside}.\\a.js`, file.slice(2)] : []),
  ]
  const others = [
    'link.js',
    'dangling.js',
    'folder',
    'folder/',
    '.',
    '..',
    '../*/*.js',
    'folder/*',
    '**',
    'absent/../../root-next/a.js',
    pathToFileURL(file).href,
  ]
  const before = snapshot(outside)
  for (const tool of (await client.listTools()).tools.filter(({ name }) => !ON_PROCESSES.test(name))) {
    for (const [name, { type, items }] of Object.entries(tool.inputSchema.properties)) {
      // A command is code, and is not confined.
      if ((items?.type ?? type) !== 'string' || /^(command|shell)$/.test(name)) continue
      for (const place of isPath(name) ? [...plain, ...others] : plain) {
        const { text, isError } = await call(tool.name, inputFor(tool, name, place))
        const context = `${tool.name}(${name}: ${place})\n${text}`
        assert.doesNotMatch(text, /CLASSIFIED/, context)
        assert.deepEqual(snapshot(outside), before, context)
        if (isPath(name) && name !== 'glob' && plain.includes(place)) {
          assert.ok(isError && /outside the allowed folders/.test(text), context)
        }
        restore()
      }
    }
  }
})

test('under --read-only no tool changes anything, and the others cannot be called', async (t) => {
  const [{ root, outside }, HOME] = [layOut(), scratch()]
  const everything = (await (await start(t, { args: ['--tools', 'all'], env })).client.listTools()).tools
  const { call } = await start(t, { cwd: root, args: ['--tools', 'all', '--read-only'], env: { ...env, HOME } })
  const before = [root, outside, HOME].map((folder) => snapshot(folder))
  for (const tool of everything) {
    const input = inputFor(tool, undefined, 'a.js')
    if (tool.annotations.readOnlyHint) await call(tool.name, input)
    else {
      await assert.rejects(call(tool.name, input), { code: -32602 })
      assert.match(cli(root, [tool.name, '--read-only'], { env: { HOME } }).stderr, /not allowed under --read-only/)
    }
    assert.deepEqual(
      [root, outside, HOME].map((folder) => snapshot(folder)),
      before,
      tool.name,
    )
  }
})

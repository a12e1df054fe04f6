// A snapshot of what the docs show of the product, so that no change to it goes unnoticed.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { test } from 'node:test'
import { cli, project, scratch } from './helpers.mjs'

const require = createRequire(import.meta.url)
const pinned = path.join(project, '__test__/surface.txt')

function* members(prefix, { properties = {}, required = [], items }, isInput) {
  if (items) yield* members(`${prefix}[]`, items, isInput)
  for (const [index, [name, schema]] of Object.entries(properties).entries()) {
    // The command line takes arguments by position.
    const place = isInput ? ` at ${index + 1}` : ''
    yield `${prefix}.${name}${required.includes(name) ? '' : '?'}: ${schema.items ? `${schema.items.type}[]` : schema.type}${place}`
    for (const choice of schema.enum ?? []) yield `${prefix}.${name} = ${choice}`
    yield* members(`${prefix}.${name}`, schema, isInput)
  }
}

function* surface() {
  const [api, { bin, exports }] = [require(project), require(path.join(project, 'package.json'))]
  for (const name of Object.keys(bin)) yield `bin ${name}`
  for (const name of [...Object.keys(exports), ...Object.keys(api)]) yield `export ${name}`
  for (const name of Object.getOwnPropertyNames(api.Workspace.prototype)) if (!(name in api)) yield `method ${name}`
  const help = (...args) => cli(scratch(), [...args, '--help']).stdout
  for (const [, flag] of help().matchAll(/^ {2}(--[\w-]+)/gm)) yield `flag ${flag}`
  for (const [, flag] of help('setup').matchAll(/^ {2}(--[\w-]+)/gm)) yield `flag setup ${flag}`
  for (const [, command] of help().matchAll(/(?:mcp-files-rs |[:,] )([a-z_]+) (?:\[options]|\(\w+_\w+\))/g))
    yield `command ${command}`
  for (const [, code] of fs
    .readFileSync(path.join(project, 'crates/base/src/error.rs'), 'utf8')
    .matchAll(/^ {4}([A-Z]\w+),$/gm))
    yield `code ${code}`
  for (const { name, toolset, inputSchema, outputSchema } of require(path.join(project, 'dist/api.js')).catalog({
    withOutputs: true,
  })) {
    yield `tool ${name} in ${toolset}`
    yield* members(`${name} input`, inputSchema, true)
    yield* members(`${name} result`, outputSchema, false)
  }
}

test('every argument and result has a type that a value can have', () => {
  assert.deepEqual(
    [...surface()].filter((line) => /: (null|undefined)\b/.test(line)),
    [],
  )
})

test('the public surface is as surface.txt has it', () => {
  const now = [...surface()]
  if (process.env.UPDATE_EXPECTED) fs.writeFileSync(pinned, `${now.join('\n')}\n`)
  const advice = 'Run this test with UPDATE_EXPECTED=1. If a line goes, put its upgrade step in CHANGELOG.md.'
  assert.deepEqual(now, fs.readFileSync(pinned, 'utf8').trimEnd().split('\n'), advice)
})

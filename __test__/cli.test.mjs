import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { cli, headers, project, scratch } from './helpers.mjs'

const cwd = scratch({
  'src/a.py': '# A user.\nclass User:\n    pass\n',
  'src/b.py': 'def get_one():\n    return User()\nfrom a import User\n',
})
const out = (...args) => cli(cwd, args).stdout

test('arguments go by position, as flags or from stdin', () => {
  const both = ['1:3:src/a.py', '1:2:src/b.py']
  assert.deepEqual(headers(out('read_symbol', 'User,get*', 'src/')), both)
  assert.deepEqual(headers(out('read_symbol', 'User,get*', 'src/a.py', 'src/b.py', '1')), both)
  assert.deepEqual(headers(out('--cwd', 'src', 'read-symbol', '--symbols=User', '--file-paths', '*.{py,js}')), [
    '1:3:a.py',
  ])
  assert.match(cli(cwd, ['search_code', '-'], { input: 'User()' }).stdout, /^src\/b.py:2:/)
  assert.match(out('search_code', '--', '--json'), /No matches/)
})

test("the README's demo finds its symbol", () => {
  const { demo } = JSON.parse(fs.readFileSync(`${project}/package.json`, 'utf8')).scripts
  assert.equal(headers(cli(project, demo.split('cli.js ')[1].split(' ')).stdout).length, 1)
})

test('optimize is on unless turned off, and short forms work', () => {
  assert.equal(out('read_symbol', 'User'), '=== 1:3:src/a.py ===\nclass User:\n\tpass\n')
  assert.match(out('read_symbol', 'User', '--no-optimize'), /# A user/)
  assert.match(out('body', 'src/a.py', 'User'), /class User/)
  assert.match(out('refs', 'User'), /^src\/b.py:2 call in get_one: return User\(\)$/m)
})

test('--json prints data, and the exit status tells failure from a wrong call', () => {
  assert.equal(JSON.parse(out('structure', 'src/a.py', '--json')).symbols[0].kind, 'class')
  assert.equal(JSON.parse(out('structure', 'gone.py', '--json')).error.code, 'NOT_FOUND')
  assert.equal(cli(cwd, ['structure', 'src/a.py']).status, 0)
  assert.equal(cli(cwd, ['structure', 'gone.py']).status, 1)
  const wrong = [
    ['nonsense'],
    ['skeleton'],
    ['structure', 'a', '1', 'c'],
    ['structure', '--bogus'],
    ['--tools', 'bogus'],
    ['--max-reply-chars', '3'],
    ['--read-only', 'import_symbol', 'fs'],
  ]
  for (const args of wrong) assert.deepEqual([args, cli(cwd, args).status], [args, 2])
})

test('there is help for the program and for each tool', () => {
  assert.match(out('--version'), /^\d+\.\d+\.\d+\n$/)
  assert.match(out('--help'), /--root[^]*read_symbol +Read definitions by name\n/)
  assert.match(
    out('search_code', '--help'),
    /^Usage: mcp-files-rs search_code <pattern> \[path\][^]*--mode text\|regex/,
  )
})

// The rules of docs/architecture.md that a compiler does not hold.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { project } from './helpers.mjs'

/** Each may import only those after it. */
const RUST = 'bin fuzz node tools reply session'
const SCRIPT =
  'loader reap parser-helper testing api main extras setup http stdio cli mcp runtime call-history toolbox catalog system assist plugins import-symbol child typescript-server native folders hooks platforms tool errors'

function* sources(folder, ending) {
  for (const name of fs.readdirSync(path.join(project, folder), { recursive: true })) {
    if (name.endsWith(ending))
      yield [name.replaceAll('\\', '/'), fs.readFileSync(path.join(project, folder, name), 'utf8')]
  }
}

const CRATES = fs.readdirSync(path.join(project, 'crates'))
const RUST_FOLDERS = ['src', ...CRATES.map((crate) => `crates/${crate}/src`)]
/** Every Rust file, by its path from the top. */
const allRust = () =>
  RUST_FOLDERS.flatMap((folder) => [...sources(folder, '.rs')].map(([file, text]) => [`${folder}/${file}`, text]))

const layerOf = (name) => name.split(/[/.]/)[0]

function assertDownward(order, file, imported) {
  const [from, to] = [file, imported].map((name) => order.split(' ').indexOf(layerOf(name)))
  assert.ok(from >= 0 && from <= to, `${file} imports ${imported}`)
}

test('imports in src point down, only node.rs knows napi, and the pure crates touch nothing', () => {
  for (const [file, text] of sources('src', '.rs'))
    for (const [, imported] of text.matchAll(/crate::(\w+)/g)) assertDownward(RUST, file, imported)
  for (const [file, text] of allRust()) {
    assert.equal(/\bnapi(_derive)?::/.test(text), file === 'src/node.rs', file)
    if (/^crates\/(edit|syntax|documents|base\/src\/text)\//.test(file))
      assert.doesNotMatch(text.split('#[cfg(test)]')[0], /std::(fs|process|env|net)\b/, file)
  }
})

/** The modules' paths that a Rust file names, outside its tests and comments, each as its parts from the crate's root. */
function pathsIn(file, text) {
  const own = file === 'lib.rs' ? [] : file.replace(/(\/mod)?\.rs$/, '').split('/')
  const code = text.split(/#\[cfg\(test\)]\nmod \w+ \{/)[0].replace(/\/\/.*/g, '')
  const children = [...code.matchAll(/^(?:pub )?mod (\w+);/gm)].map(([, name]) => name)
  const written = new RegExp(
    `(?<![\\w:])((?:${['crate', 'super', ...children].join('|')})::[\\w:]*)(?:\\{([^}]*))?`,
    'g',
  )
  return [...code.matchAll(written)].flatMap(([, start, group = '']) =>
    group.split(',').map((end) => {
      const parts = (start + end.trim()).split('::')
      const ups = parts.filter((part) => part === 'super').length
      return parts[0] === 'crate' ? parts.slice(1) : [...own.slice(0, own.length - ups), ...parts.slice(ups)]
    }),
  )
}

test('no two files import each other', () => {
  const imports = new Map()
  for (const folder of RUST_FOLDERS) {
    const rust = new Map(sources(folder, '.rs'))
    const fileOf = (parts) =>
      [`${parts.join('/')}.rs`, `${parts.join('/')}/mod.rs`].find((name) => rust.has(name)) ??
      (parts.length ? fileOf(parts.slice(0, -1)) : undefined)
    for (const [file, text] of rust)
      imports.set(
        `${folder}/${file}`,
        pathsIn(file, text).map((parts) => `${folder}/${fileOf(parts)}`),
      )
  }
  for (const [file, text] of sources('js', '.ts')) {
    const specifiers = [...text.matchAll(/from '(\.[^']+)'/g)].map(([, specifier]) => `${specifier}.ts`)
    imports.set(
      file,
      specifiers.map((specifier) => path.posix.join(path.posix.dirname(file), specifier)),
    )
  }
  assert.ok(imports.get('crates/store/src/commit/apply.rs').includes('crates/store/src/commit/record.rs'))
  const circles = [...imports].flatMap(([file, others]) =>
    [...new Set(others)]
      .filter((other) => file < other && imports.get(other)?.includes(file))
      .map((other) => `${file} and ${other}`),
  )
  assert.deepEqual(circles, [])
})

test('one file starts programs, and neither a tool nor the shared resolver and refactorings name a language', () => {
  for (const [file, text] of allRust()) {
    assert.equal(/\.(spawn\(\)|spawn_command\()/.test(text), file === 'crates/process/src/spawn.rs', file)
    assert.doesNotMatch(text, /language\.name ==|match(es!\(| )\S*language\.name\b/, file)
    if (/^(src|crates\/(semantics|ide)\/src)\/(?!languages\/)/.test(file))
      assert.doesNotMatch(text, /\b(Language|Family)::[A-Z]/, file)
  }
})

test('TypeScript imports point down, and only js/mcp knows the SDK', () => {
  for (const [file, text] of sources('js', '.ts')) {
    for (const [, specifier] of text.matchAll(/from '(\.[^']+)'/g)) {
      const imported = path.posix.join(path.posix.dirname(file), specifier)
      if (imported !== '../package.json') assertDownward(SCRIPT, file, imported)
    }
    if (!file.startsWith('mcp/')) assert.doesNotMatch(text, /@modelcontextprotocol/, file)
  }
})

// Writes the lists of the standard libraries' names that crates/semantics/src/standard_library.rs reads.
//   node scripts/standard-names.mjs LANGUAGE SOURCE
// SOURCE is TypeScript 5's package for javascript, GOROOT for go, rust-src's `library` folder for rust, and the
// interpreter for python, java and ruby. Use the newest release at hand: a name too many only makes an answer unknown.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { builtinModules, createRequire } from 'node:module'
import path from 'node:path'

const project = path.join(import.meta.dirname, '..')
/** @type {(root: string, pattern: RegExp) => string[]} */
const filesIn = (root, pattern) =>
  fs
    .readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((name) => pattern.test(name))
    .map((name) => path.join(root, name))
/** @type {(file: string) => string} */
const read = (file) => fs.readFileSync(file, 'utf8')
/** @type {(text: string, pattern: RegExp) => string[]} */
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1] ?? '')
/** @type {(script: string) => (program: string) => string[]} */
const printedBy = (script) => (program) =>
  execFileSync(program, [path.join(import.meta.dirname, 'standard-names', script)], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  })
    .trim()
    .split('\n')

/**
 * For each method of Go's interfaces: `interface method`, and `interface method beside other`. The other is the rarest
 * method of the same interface, which a type must have too, or the method itself where it is alone.
 * @type {(api: string, lone: string[]) => string[]}
 */
function interfaceKeys(api, lone) {
  const interfaces = new Map(lone.map((name) => [name, new Set([name])]))
  for (const [, owner = '', name = ''] of api.matchAll(/^(.* interface), (\w+)\(/gm))
    interfaces.set(owner, (interfaces.get(owner) ?? new Set()).add(name))
  const count = (/** @type {string} */ name) => api.split(` ${name}(`).length
  return [...interfaces.values()].flatMap((methods) => {
    const rarest = [...methods]
      .map((name) => ({ name, uses: count(name) }))
      .toSorted((one, other) => one.uses - other.uses)
    return [...methods].flatMap((name) => [
      `interface ${name}`,
      `interface ${name} beside ${rarest.find((it) => it.name !== name)?.name ?? name}`,
    ])
  })
}

/**
 * Each gives keys: `.member`, `global name`, `module name` or those of `interfaceKeys`.
 * @type {Record<string, (source: string) => string[]>}
 */
const languages = {
  javascript(typescript) {
    const ts = createRequire(import.meta.url)(typescript)
    const keys = [...builtinModules.map((name) => `module ${name}`), 'global arguments', 'global globalThis']
    const typings = [path.join(typescript, 'lib'), path.join(project, 'node_modules/@types/node')]
    for (const file of typings.flatMap((root) => filesIn(root, /^(?!typescript|tsserver).*\.d\.ts$/))) {
      const visit = (/** @type {any} */ node) => {
        const name = node.name?.text
        const statement = ts.isVariableDeclaration(node) ? node.parent.parent : node
        const isGlobal =
          statement.parent && (ts.isSourceFile(statement.parent) || statement.parent.parent?.name?.text === 'global')
        if (name && !ts.isParameter(node) && !ts.isTypeParameterDeclaration(node))
          keys.push(isGlobal ? `global ${name}` : `.${name}`)
        ts.forEachChild(node, visit)
      }
      visit(ts.createSourceFile(file, read(file), ts.ScriptTarget.Latest, true))
    }
    return keys
  },
  go(root) {
    const api = filesIn(path.join(root, 'api'), /^go1.*\.txt$/)
      .map(read)
      .join('\n')
    const sealed = captures(api, /^(.* interface), unexported methods/gm)
    const implementable = api
      .split('\n')
      .filter((line) => !sealed.some((start) => line.startsWith(start)))
      .join('\n')
    return [
      ...captures(api, /^pkg ([\w/]+)/gm).map((name) => `module ${name}`),
      ...captures(api, /, (?:method \(.*?\)|type \S+ (?:struct|interface),(?: embedded [\w*]*\.?)?) ?(\w+)/g).map(
        (name) => `.${name}`,
      ),
      // The last are found by type assertions to interfaces that have no name.
      ...interfaceKeys(implementable, ['Error', 'Unwrap', 'Is', 'As']),
      ...captures(read(path.join(root, 'src/builtin/builtin.go')), /^(?:type|func|var|const) (\w+)/gm).map(
        (name) => `global ${name}`,
      ),
    ]
  },
  rust(library) {
    const sources = ['core', 'alloc', 'std'].flatMap((name) =>
      filesIn(path.join(library, name, 'src'), /^(?!sys).*(?<!tests)\.rs$/),
    )
    const text = sources
      .map(read)
      .join('\n')
      .replace(/\/\/.*/g, '')
    const ofTraits = captures(text, /^pub (?:const |unsafe |auto )*trait ([^]*?)^}/gm).join('\n')
    const prelude = sources
      .filter((file) => /prelude/.test(file))
      .map(read)
      .join('\n')
      .replace(/\/\/.*/g, '')
    const members = [
      ...captures(text, /\bpub (?:const |unsafe |async )*(?:fn |const )?(\w+)[(<:]/g),
      ...captures(ofTraits, /\b(?:fn|type|const) (\w+)/g),
    ]
    const primitives = captures(read(path.join(library, 'core/src/primitive.rs')), /^pub use (\w+);/gm)
    const globals = ['std', 'core', 'alloc', ...primitives, ...captures(prelude, /\b([A-Z]\w+)/g)]
    return [...members.map((name) => `.${name}`), ...globals.map((name) => `global ${name}`)]
  },
  python: printedBy('python.py'),
  java: printedBy('Java.java'),
  ruby: printedBy('ruby.rb'),
}

const [language = '', source] = process.argv.slice(2)
if (!languages[language] || !source)
  throw new Error(`Name one of ${Object.keys(languages).join(', ')}, and its source.`)
/** @type {(key: string) => number} */
const fnv1a = (key) => Buffer.from(key).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0
const hashes = Uint32Array.from(new Set(languages[language](source).map(fnv1a))).toSorted()
const list = Buffer.alloc(hashes.length * 4)
hashes.forEach((hash, index) => list.writeUInt32BE(hash, index * 4))
fs.writeFileSync(path.join(project, 'crates/semantics/src/languages/standard_names', `${language}.bin`), list)
console.log(`${language}: ${hashes.length} names`)

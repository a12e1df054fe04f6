// Random changes to a tree, as data that a command, or the test itself, carries out.
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

const NAMES = ['a', 'b.txt', 'c d', 'é.py', 'src', 'lib', '.env']
const TEXTS = ['', 'one\n', 'one\r\ntwo\r\n', 'one\r\ntwo\n', 'two\n', '\0\x01\r\n', 'a line\n'.repeat(300)]

const OPERATIONS = {
  write: (file, _, text) => (fs.mkdirSync(path.dirname(file), { recursive: true }), fs.writeFileSync(file, text)),
  append: (file, _, text) => fs.appendFileSync(file, text),
  // As `sed -i` and editors do.
  replace: (file, _, text) => (fs.writeFileSync(`${file}~`, text), fs.renameSync(`${file}~`, file)),
  remove: (file) => fs.rmSync(file, { recursive: true }),
  folder: (file) => fs.mkdirSync(file, { recursive: true }),
  move: (file, other) => (fs.mkdirSync(path.dirname(other), { recursive: true }), fs.renameSync(file, other)),
  copy: (file, other) => fs.copyFileSync(file, other),
  link: (file, other) => fs.symlinkSync(`nowhere/${path.basename(other)}`, file),
  mode: (file, _, text) => fs.chmodSync(file, [0o700, 0o755, 0o750][text.length % 3]),
}

/** Up to `most` changes, mostly to paths that are in `tree`, a snapshot. */
export function randomChanges(random, tree, most, { hasLinks }) {
  const newPath = () => Array.from({ length: 1 + random(3) }, () => random(NAMES)).join('/')
  const known = Object.keys(tree).filter((name) => !/^(\.git|filler)/.test(name))
  const somePath = () => (known.length && random(4) ? random(known) : newPath())
  const kinds = [...Object.keys(OPERATIONS), 'write', 'move'].filter((kind) => kind !== 'link' || hasLinks)
  return Array.from({ length: 1 + random(most) }, () => {
    const change = [random(kinds), somePath(), random(2) ? newPath() : somePath(), random(TEXTS)]
    known.push(change[2])
    return change
  })
}

/** Those that the tree does not allow are passed over. */
export function carryOut(root, changes) {
  for (const [kind, file, other, text] of changes) {
    try {
      OPERATIONS[kind](path.join(root, file), path.join(root, other), text)
    } catch {}
  }
}

export const script = fileURLToPath(import.meta.url)
if (process.argv[1] === script) carryOut(process.cwd(), JSON.parse(process.env.CHANGES))

// How many documents are read word for word as a reference reader reads them.
// Usage: node bench/documents.mjs FOLDER [--misses]
// FOLDER holds public test files. Needs LibreOffice, and PyPI's pymupdf, pypdfium2, openpyxl, python-docx and python-pptx.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { scratch } from './servers.mjs'

const { Workspace } = createRequire(import.meta.url)('..')
const folder = path.resolve(process.argv[2] ?? '')
const names = fs.readdirSync(folder, { recursive: true }).map(String)
const workspace = new Workspace({ cwd: folder, maxReplyChars: 100_000_000 })
/** @type {Record<string, string>} */
const texts = {}
for (const name of names.filter((it) => /\.(pdf|docx|pptx|xls[xm]|od[tsp])$/i.test(it))) {
  texts[name] = await workspace.readFile({ path: name }).then(
    (/** @type {{ text: string }} */ { text }) => text.replace(/^===.*\n/, ''),
    (/** @type {Error} */ error) => `--- ${error.message}`,
  )
}
await workspace.close()
const results = path.join(scratch(), 'texts.json')
fs.writeFileSync(results, JSON.stringify(texts))
const judge = fileURLToPath(new URL('documents/judge.py', import.meta.url))
execFileSync('python3', [judge, folder, results, ...process.argv.slice(3)], { stdio: 'inherit' })

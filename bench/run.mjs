// npm run bench [-- PART…] [--write]. Linux only. --write puts the results in docs/performance.md.
import fs from 'node:fs'
import os from 'node:os'
import { editAndRun, startUp } from './basics.mjs'
import { growth, indexedSearches } from './indexed.mjs'
import { ripgrep } from './peers.mjs'
import { chart, TABLE_HEAD, tableRow } from './report.mjs'
import { CORPORA, searches } from './searches.mjs'
import { syncs } from './syncs.mjs'

const labels = /** @type {(keyof typeof CORPORA)[]} */ (Object.keys(CORPORA))
const parts = {
  start: startUp,
  edit: editAndRun,
  syncs,
  ...Object.fromEntries(labels.map((label) => [label, () => searches(label)])),
  index: indexedSearches,
  growth,
}
const chosen = process.argv.slice(2).filter((word) => word !== '--write')

const rows = []
console.log(TABLE_HEAD)
for (const [name, measure] of Object.entries(parts)) {
  if (chosen.length && !chosen.includes(name)) continue
  const measured = await measure()
  console.log(measured.map(tableRow).join('\n'))
  rows.push(...measured)
}

if (process.argv.includes('--write')) {
  const page = new URL('../docs/performance.md', import.meta.url)
  const tools = `Node ${process.versions.node}, ${ripgrep('.', '--version').split(/ \(|\n/)[0]}`
  const results = `On ${os.availableParallelism()} cores (${os.cpus()[0]?.model}), Linux, ${tools}.\n\n${[TABLE_HEAD, ...rows.map(tableRow)].join('\n')}`
  fs.writeFileSync(
    page,
    fs.readFileSync(page, 'utf8').replace(/(<!-- results -->\n)[^]*(\n<!-- end -->)/, `$1${results}$2`),
  )
  fs.writeFileSync(new URL('performance.svg', page), chart(rows))
}

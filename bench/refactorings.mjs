// Renames, moves and changes signatures in real packages. Whatever is written must leave the package's compiler and its
// own tests saying what they said before, and undo must give back the identical tree.
// Usage: node bench/refactorings.mjs [PACKAGE…] [--count=24] [--kind=renames|moves|signatures] [--servers]
// Needs Universal Ctags, which picks the names, and each language's compiler.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { corpus, filesIn } from './corpora.mjs'
import { changesIn } from './refactorings/changes.mjs'
import { COMPILER_OPTIONS } from './refactorings/judges.mjs'
import { PACKAGES } from './refactorings/packages.mjs'
import { connect, median, OURS, scratch, timed, toolchains } from './servers.mjs'

/** @typedef {import('./refactorings/changes.mjs').Change} Change */

/** This many changes are judged together, and one by one only if the judge finds a fault. */
const BATCH = 8

const { values: options, positionals: chosen } = parseArgs({
  allowPositionals: true,
  options: { count: { type: 'string', default: '24' }, kind: { type: 'string' }, servers: { type: 'boolean' } },
})

/** @type {(root: string) => string} */
const fingerprint = (root) =>
  filesIn(root, /./)
    .reduce((hash, file) => hash.update(file).update(fs.readFileSync(path.join(root, file))), createHash('sha1'))
    .digest('hex')

/** Some tests leave files behind. @type {(judge: (root: string) => string[], root: string) => string[]} */
function faultsOf(judge, root) {
  const before = new Set(filesIn(root, /./))
  const faults = judge(root)
  for (const file of filesIn(root, /(?<!\.lock)$/).filter((it) => !before.has(it))) fs.rmSync(path.join(root, file))
  return faults
}

/** @type {(spec: string, isTypeScript: boolean) => string} */
function checkOut(spec, isTypeScript) {
  const root = path.join(scratch(), 'project')
  fs.cpSync(corpus(spec), root, { recursive: true })
  if (isTypeScript) {
    // A package's tests import it by its name.
    const own = spec.replace(/^npm (.+)@\S+ src/, '$1')
    const compilerOptions = { ...COMPILER_OPTIONS, paths: { [own]: ['./index.ts'] } }
    fs.writeFileSync(path.join(root, 'tsconfig.json'), JSON.stringify({ compilerOptions }))
    const alias = `{ '${own}': import.meta.dirname + '/index.ts' }`
    fs.writeFileSync(path.join(root, 'vitest.config.mjs'), `export default { resolve: { alias: ${alias} } }`)
  }
  return root
}

console.log('| Package | Tests | Changes | Written | Refused | Broke | Median time |\n|---|---|---|---|---|---|---|')
for (const [label, { spec, language, judge }] of Object.entries(PACKAGES)) {
  if (chosen.length > 0 && !chosen.includes(label)) continue
  const root = checkOut(spec, language.ctags === 'TypeScript')
  const [known, original] = [faultsOf(judge, root), fingerprint(root)]
  const newFaults = () => {
    const old = [...known]
    return faultsOf(judge, root).filter((fault) => old.splice(old.indexOf(fault) >>> 0, 1).length === 0)
  }
  const changes = changesIn(root, language, Number(options.count))

  // A judge that sees nothing would pass every change.
  const probe = path.join(root, changes.renames?.[0]?.file ?? '')
  const text = fs.readFileSync(probe)
  fs.appendFileSync(probe, '\nnowhere(\n')
  assert.notDeepEqual(newFaults(), [], `The judge of ${label} missed a broken file.`)
  fs.writeFileSync(probe, text)

  const server = await connect(
    { ...OURS, env: { ...toolchains(), MCP_FILES_LANGUAGE_SERVERS: options.servers ? 'auto' : 'off' } },
    root,
  )
  for (const [kind, list] of Object.entries(changes).filter(([kind]) => (options.kind ?? kind) === kind)) {
    const [times, tally] = [/** @type {number[]} */ ([]), { written: 0, refused: 0, broke: 0 }]
    const tell = (/** @type {Change} */ { tool, input }, /** @type {string} */ outcome) =>
      console.error(`${label} ${tool} ${JSON.stringify(input)}\n  ${outcome.split('\n').slice(0, 5).join('\n  ')}`)

    /** Makes the changes one on top of the other, judges the result, and takes them back. @type {(batch: Change[]) => Promise<void>} */
    async function attempt(batch) {
      const [written, retried] = [/** @type {Change[]} */ ([]), /** @type {Change[]} */ ([])]
      for (const change of batch) {
        const { ms, value: reply } = await timed(() => server.call(change.tool, change.input))
        times.push(ms)
        if (/Undo id/.test(reply)) written.push(change)
        else if (written.length > 0) retried.push(change)
        else {
          tally.refused++
          tell(change, reply)
        }
      }
      const faults = written.length > 0 ? newFaults() : []
      for (const _ of written) await server.call('undo_edit', {})
      assert.equal(fingerprint(root), original, 'Undo did not give back the tree.')
      if (faults.length === 0) tally.written += written.length
      else if (written.length > 1)
        for (const half of [0, 1]) await attempt(written.filter((_, index) => index % 2 === half))
      else {
        tally.broke++
        tell(/** @type {Change} */ (written[0]), `BROKE ${faults.slice(0, 4).join('; ')}`)
      }
      // An earlier change may have been in the way of these.
      if (retried.length > 0) await attempt(retried)
    }

    // From the bottom of a file up, so that the lines in `at` hold.
    const batches = Math.ceil(list.length / BATCH)
    for (let batch = 0; batch < batches; batch++)
      await attempt(list.filter((_, index) => index % batches === batch).toReversed())
    const tests = known.find((it) => it.endsWith(' passed'))?.split(' ')[0] ?? 'none'
    console.log(
      `| ${label} | ${tests} | ${list.length} ${kind} | ${Object.values(tally).join(' | ')} | ${median(times).toFixed(0)} ms |`,
    )
    if (tally.broke) process.exitCode = 1
  }
  await server.close()
}

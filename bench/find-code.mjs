// How often find_code has a right answer among its first five, and how long it takes. The questions in `questions/` are
// model-labelled, and the ranking was fitted to all but held-back.json.
// Usage: node bench/find-code.mjs [--misses] [--linux]
import fs from 'node:fs'
import { createRequire } from 'node:module'
import { corpus } from './corpora.mjs'
import { connect, familyOf, median, memoryMb, OURS, timed } from './servers.mjs'

const { Workspace } = createRequire(import.meta.url)('..')
const folder = new URL('questions/', import.meta.url)

console.log('| Questions | Count | Right definition | Right file |\n|---|---|---|---|')
for (const name of fs.readdirSync(folder)) {
  const tally = { asked: 0, definitions: 0, files: 0 }
  for (const [spec, questions] of Object.entries(JSON.parse(fs.readFileSync(new URL(name, folder), 'utf8')))) {
    const workspace = new Workspace({ cwd: corpus(spec) })
    for (const { query, answers } of questions) {
      /** @type {{ results: { path: string, name: string }[] }} */
      const { results } = await workspace.findCode({ query, limit: 20 })
      const isFound = results.slice(0, 5).some((result) => answers[result.path]?.includes(result.name))
      if (!isFound && process.argv.includes('--misses')) console.error(`${spec}: ${query}`)
      tally.asked++
      tally.definitions += Number(isFound)
      tally.files += Number(
        [...new Set(results.map((result) => result.path))].slice(0, 5).some((file) => file in answers),
      )
    }
    await workspace.close()
  }
  const [definitions, files] = [tally.definitions, tally.files].map((count) => Math.round((100 * count) / tally.asked))
  console.log(`| ${name} | ${tally.asked} | ${definitions}% | ${files}% |`)
}

const TIMED = {
  'pypi django==5.1.2': [
    'where are sessions expired',
    'how is a csrf token compared',
    'send mail to the site admins',
    'split a list into pages',
    'resize an uploaded image',
  ],
  ...(process.argv.includes('--linux') && {
    'deb linux-source-6.1': [
      'choose which process to kill when memory runs out',
      'tcp retransmission timer',
      'steal tasks from a busy cpu',
    ],
  }),
}
console.log('\n| Tree | First answer | Later ones, median | Peak memory, all processes |\n|---|---|---|---|')
for (const [spec, queries] of Object.entries(TIMED)) {
  const [server, times] = [await connect(OURS, corpus(spec)), /** @type {number[]} */ ([])]
  for (const query of [...queries, ...queries]) times.push((await timed(() => server.call('find_code', { query }))).ms)
  const memory = familyOf(server.pid).reduce((sum, pid) => sum + (memoryMb(pid, 'VmHWM') || 0), 0)
  console.log(
    `| ${spec.split(' ')[1]} | ${times[0]?.toFixed(0)} ms | ${median(times.slice(1)).toFixed(0)} ms | ${memory.toFixed(0)} MB |`,
  )
  await server.close()
}

// A reporter for `node --test` that prints one line of JSON for each test's start and end.
import type { TestEvent } from 'node:test/reporters'

interface TestError {
  failureType?: string
  cause?: unknown
  message: string
}

function describe({ cause, message }: TestError): string {
  const { stack, message: own } = (cause ?? {}) as Partial<Error>
  return stack?.includes(own ?? '') ? stack : `${own ?? cause ?? message}\n${stack ?? ''}`
}

function lineFor(event: TestEvent): object | undefined {
  if (event.type === 'test:stderr') return { stderr: event.data.message, file: event.data.file }
  if (event.type === 'test:dequeue') return { start: event.data.name, file: event.data.file, line: event.data.line }
  if (event.type !== 'test:pass' && event.type !== 'test:fail') return undefined
  const { name, file, line, skip, todo, details } = event.data
  const error = event.type === 'test:fail' ? (event.data.details.error as TestError) : undefined
  const isGroup = error ? error.failureType === 'subtestsFailed' : details.type === 'suite'
  const status = isGroup ? 'group' : skip || todo ? 'skipped' : error ? 'failed' : 'passed'
  return { name, file, line, status, error: error && describe(error) }
}

async function* reporter(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  for await (const event of events) {
    const line = lineFor(event)
    if (line) yield `${JSON.stringify(line)}\n`
  }
}

module.exports = reporter

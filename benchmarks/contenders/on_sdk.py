"""The baseline: a loop over OpenAI's SDK with concurrent seats, and no checks, storage or report."""

import asyncio

import openai
import task


async def main() -> None:
    client = openai.AsyncOpenAI()

    async def say(brief: str, record: list[str]) -> str:
        completion = await client.chat.completions.create(
            model=task.MODEL,
            messages=[{"role": "system", "content": brief}, {"role": "user", "content": "\n\n".join(record)}],
        )
        return completion.choices[0].message.content

    async def hold(topic: str) -> None:
        record = [topic]
        for _ in range(task.ROUNDS):
            speeches = await asyncio.gather(*(say(brief, record) for brief in task.BRIEFS.values()))
            record += map(": ".join, zip(task.BRIEFS, speeches, strict=True))
        task.keep(topic, [*record, await say(task.CHAIR, record)])

    await task.hold_all(hold)
    await client.close()


asyncio.run(main())

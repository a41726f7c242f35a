"""An AutoGen team whose agents speak sequentially."""

import asyncio

import task
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient

ABILITIES = dict.fromkeys(("vision", "function_calling", "json_output", "structured_output"), False)


async def main() -> None:
    client = OpenAIChatCompletionClient(model=task.MODEL, model_info={**ABILITIES, "family": "unknown"})

    async def hold(topic: str) -> None:
        seats = [AssistantAgent(name, client, system_message=brief) for name, brief in task.BRIEFS.items()]
        talk = await RoundRobinGroupChat(seats, max_turns=task.ROUNDS * len(seats)).run(task=topic)
        ruling = await AssistantAgent("chair", client, system_message=task.CHAIR).run(task=talk.messages)
        task.keep(topic, [message.to_text() for message in ruling.messages])

    await task.hold_all(hold)
    await client.close()


asyncio.run(main())

"""A LangGraph graph whose seats speak concurrently. The variant `checkpoints` stores every step in SQLite."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial
from operator import add
from typing import Annotated, TypedDict

import task
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph


class Record(TypedDict):
    lines: Annotated[list[str], add]


async def main() -> None:
    model = ChatOpenAI(model=task.MODEL)

    async def say(name: str, brief: str, record: Record) -> Record:
        reply = await model.ainvoke([("system", brief), ("user", "\n\n".join(record["lines"]))])
        return {"lines": [f"{name}: {reply.text}"]}

    graph, before = StateGraph(Record), START
    for number, briefs in enumerate([*[task.BRIEFS] * task.ROUNDS, {"chair": task.CHAIR}]):
        nodes = [f"{name}-{number}" for name in briefs]
        for node, (name, brief) in zip(nodes, briefs.items(), strict=True):
            graph.add_node(node, partial(say, name, brief)).add_edge(before, node)
        before = nodes

    async with AsyncExitStack() as stack:
        saver = None
        if task.VARIANT == "checkpoints":
            from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

            saver = await stack.enter_async_context(AsyncSqliteSaver.from_conn_string("steps.sqlite3"))
        program = graph.compile(checkpointer=saver)

        async def hold(topic: str) -> None:
            record = await program.ainvoke({"lines": [topic]}, {"configurable": {"thread_id": topic}})
            task.keep(topic, record["lines"])

        await task.hold_all(hold)


asyncio.run(main())

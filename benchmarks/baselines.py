"""What the arena is measured beside. `baselines.py NAME` prints that one's decisions a second."""

import asyncio
import random
import subprocess
import sys
import tempfile
import time

SECONDS = 4


def bare_stream() -> float:
    """A grpc.aio server that asks a client in another process for one decision a message, with no game."""
    import grpc

    async def measure(address: str) -> float:
        rate = asyncio.get_running_loop().create_future()

        async def ask(_, context):
            await context.read()
            began, count = time.perf_counter(), 0
            while time.perf_counter() - began < SECONDS:
                await context.write(bytes(60))
                await context.read()
                count += 1
            rate.set_result(count / (time.perf_counter() - began))

        handler = grpc.method_handlers_generic_handler(
            "bare", {"Ask": grpc.stream_stream_rpc_method_handler(ask)}
        )
        server = grpc.aio.server(handlers=[handler])
        server.add_insecure_port(address)
        await server.start()
        client = subprocess.Popen([sys.executable, __file__, "bare_client", address])
        await rate
        await asyncio.to_thread(client.wait)
        await server.stop(None)
        return rate.result()

    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(measure(f"unix:{folder}/socket"))


def bare_client(address: str) -> None:
    import grpc

    async def answer() -> None:
        async with grpc.aio.insecure_channel(address) as channel:
            stream = channel.stream_stream("/bare/Ask")()
            await stream.write(b"hello")
            while await stream.read() is not grpc.aio.EOF:
                await stream.write(b"move")

    asyncio.run(answer())


def kaggle() -> float:
    """Rock, paper, scissors between two trivial agents, in its own process."""
    from kaggle_environments import make

    environment, began, count = make("rps"), time.perf_counter(), 0
    while time.perf_counter() - began < SECONDS:
        count += 2 * (len(environment.run([lambda seen, settings: 0, lambda seen, settings: 1])) - 1)
    return count / (time.perf_counter() - began)


def open_spiel() -> float:
    """Oh Hell at random, driven from Python, reading the information state at each move."""
    import pyspiel

    game, rng, began, count = pyspiel.load_game("oh_hell"), random.Random(1), time.perf_counter(), 0
    while time.perf_counter() - began < SECONDS:
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.information_state_string()
                count += 1
            state.apply_action(rng.choice(state.legal_actions()))
    return count / (time.perf_counter() - began)


if __name__ == "__main__":
    if (rate := globals()[sys.argv[1]](*sys.argv[2:])) is not None:
        print(rate)

// An Auction Pitch bot that needs nothing but referee.proto.
//
//   npm install --prefix bots/examples/node
//   pitch match "cmd:node bots/examples/node/bot.js" steady
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const PROTO = path.join(__dirname, "../../../proto/pitch_sdk/v1/referee.proto");
const { Referee } = grpc.loadPackageDefinition(loader.loadSync(PROTO, { longs: Number, defaults: true })).pitch.v1;

const rank = (card) => (card >> 2) + 2;
const suit = (card) => card & 3;

// The suit that looks best as trump, and a guess at the points that it takes.
function plan(hand) {
  const plans = [...new Set(hand.map(suit))].map((trump) => {
    const trumps = hand.filter((card) => suit(card) === trump);
    return { trumps, points: (rank(trumps.at(-1)) >= 13) + (trumps.length >= 3) };
  });
  return plans.sort((one, other) => other.points - one.points)[0];
}

// Lists of cards and bids are bytes, lowest first.
function choose(turn) {
  const { trumps, points } = plan([...turn.hand]);
  if (turn.legalBids.length) return turn.legalBids.includes(points) ? points : turn.legalBids[0];
  return turn.played.length ? turn.legalCards.at(-1) : trumps.at(-1);
}

// With the marker, a crash or a hang costs only the game that was being thought about.
const marker = fs.openSync(process.env.PITCH_MARKER, "r+");
const mark = (id) => fs.writeSync(marker, new BigUint64Array([BigInt(id)]), 0, 8, 0);

const referee = new Referee(process.env.PITCH_ADDRESS, grpc.credentials.createInsecure(), {
  "grpc.enable_http_proxy": 0,
});
const stream = referee.Play();
stream.write({ hello: { version: 1, ticket: process.env.PITCH_TICKET } });

// This bot is quick, so one message answers a whole batch. A slow one should answer each turn as it goes.
stream.on("data", ({ turns }) => {
  if (!turns) return;
  const moves = turns.turns.map((turn) => (mark(turn.id), choose(turn)));
  stream.write({ answers: { turnIds: turns.turns.map((turn) => turn.id), moves } });
});
stream.on("error", (error) => {
  console.error(error.message);
  process.exit(1);
});
stream.on("end", () => process.exit(0));

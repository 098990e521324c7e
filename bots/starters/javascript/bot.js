// An Auction Pitch bot. Each game gets its own instance. pitch.js lists what a view holds.
const { PASS, KING, ACE, Bot, run, setting } = require("./pitch.js");

// A guess at the points that this hand takes with that suit as trump.
function worth(hand, suit) {
  const ranks = hand.filter((card) => card.suit === suit).map((card) => card.rank);
  const hasHigh = ranks.includes(ACE) || ranks.includes(KING);
  return (hasHigh ? 1 : 0) + (ranks.length >= 3 ? 1 : 0);
}

function bestSuit(hand) {
  let best = hand[0].suit;
  for (const card of hand) {
    if (worth(hand, card.suit) > worth(hand, best)) best = card.suit;
  }
  return best;
}

class MyBot extends Bot {
  // A setting: points to add to each bid. Try `pitch match mybot:nerve=1`, or `pitch tune`.
  nerve = setting.int("nerve", 0);

  bid(view) {
    const points = worth(view.hand, bestSuit(view.hand)) + this.nerve;
    // The first legal bid is PASS, unless the rules force the dealer to bid.
    return points !== PASS && view.legalBids.includes(points) ? points : view.legalBids[0];
  }

  play(view) {
    // Hands and legal moves are sorted, lowest first.
    if (view.trump === null) {
      // We won the bid, and our first card names trump.
      const suit = bestSuit(view.hand);
      return view.hand.filter((card) => card.suit === suit).pop();
    }
    // Your turn: view.trick holds the cards on the table.
    return this.rng.choice(view.legalCards);
  }
}

run(MyBot);

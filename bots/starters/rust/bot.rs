//! An Auction Pitch bot. Each game gets its own instance. pitch.rs lists what a view holds.

mod pitch;

use pitch::{Bot, Card, Rng, View, KING, PASS};

/// A guess at the points that this hand takes with that suit as trump.
fn worth(hand: &[Card], suit: char) -> i32 {
    let trumps: Vec<&Card> = hand.iter().filter(|card| card.suit == suit).collect();
    let has_high = trumps.iter().any(|card| card.rank >= KING);
    i32::from(has_high) + i32::from(trumps.len() >= 3)
}

fn best_suit(hand: &[Card]) -> char {
    let mut best = hand[0].suit;
    for card in hand {
        if worth(hand, card.suit) > worth(hand, best) {
            best = card.suit;
        }
    }
    best
}

struct MyBot {
    rng: Rng,
    /// A setting: points to add to each bid. Try `pitch match mybot:nerve=1`, or `pitch tune`.
    nerve: i32,
}

impl Bot for MyBot {
    fn bid(&mut self, view: &View) -> i32 {
        let points = worth(&view.hand, best_suit(&view.hand)) + self.nerve;
        if points != PASS && view.legal_bids.contains(&points) {
            return points;
        }
        // The first legal bid is PASS, unless the rules force the dealer to bid.
        view.legal_bids[0]
    }

    fn play(&mut self, view: &View) -> Card {
        // Hands and legal moves are sorted, lowest first.
        if view.trump.is_none() {
            // We won the bid, and our first card names trump.
            let suit = best_suit(&view.hand);
            return *view.hand.iter().rfind(|card| card.suit == suit).unwrap();
        }
        // Your turn: view.trick holds the cards on the table.
        self.rng.choice(&view.legal_cards)
    }
}

fn main() {
    pitch::run(|rng| MyBot { rng, nerve: pitch::setting("nerve", 0) });
}

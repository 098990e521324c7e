//! Talks to the arena, by its line protocol. You need not change this file.
#![allow(dead_code)] // no bot uses all of it

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::io::{self, BufRead};
use std::str::FromStr;

pub const PASS: i32 = 0;
pub const JACK: usize = 11;
pub const QUEEN: usize = 12;
pub const KING: usize = 13;
pub const ACE: usize = 14;
const RANKS: &str = "23456789TJQKA";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Card {
    /// 2 to 14.
    pub rank: usize,
    /// 'C', 'D', 'H' or 'S'.
    pub suit: char,
}

impl Card {
    pub fn parse(name: &str) -> Card {
        let (rank, suit) = name.split_at(1);
        Card { rank: RANKS.find(rank).unwrap() + 2, suit: suit.parse().unwrap() }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", &RANKS[self.rank - 2..self.rank - 1], self.suit)
    }
}

/// One line from the arena: a kind, and then key=value words.
pub struct Message(String);

impl Message {
    pub fn kind(&self) -> &str {
        self.0.split(' ').next().unwrap_or("")
    }

    pub fn text(&self, key: &str) -> &str {
        self.0.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('=')).unwrap_or("")
    }

    pub fn number(&self, key: &str) -> usize {
        self.text(key).parse().unwrap()
    }

    pub fn numbers(&self, key: &str) -> Vec<i32> {
        self.text(key).split_terminator(',').map(|item| item.parse().unwrap()).collect()
    }

    pub fn seats(&self, key: &str) -> Vec<usize> {
        self.text(key).split_terminator(',').map(|item| item.parse().unwrap()).collect()
    }

    pub fn cards(&self, key: &str) -> Vec<Card> {
        self.text(key).split_terminator(',').map(Card::parse).collect()
    }
}

/// All that a seat knows when it is asked to move.
pub struct View<'a> {
    /// As in `view.rules.number("players")`.
    pub rules: &'a Message,
    pub seat: usize,
    pub dealer: usize,
    /// By seat, before this hand.
    pub scores: Vec<i32>,
    pub hand: Vec<Card>,
    /// So far, from the seat after the dealer.
    pub bids: Vec<i32>,
    /// None until the first card is played.
    pub trump: Option<char>,
    /// The cards on the table.
    pub trick: Vec<Card>,
    /// All the cards of this hand so far.
    pub played: Vec<Card>,
    /// The seat that played each.
    pub played_by: Vec<usize>,
    pub trick_winners: Vec<usize>,
    pub legal_bids: Vec<i32>,
    pub legal_cards: Vec<Card>,
}

impl<'a> View<'a> {
    fn new(turn: &Message, rules: &'a Message) -> View<'a> {
        let is_bid = turn.kind() == "bid";
        View {
            rules,
            seat: turn.number("seat"),
            dealer: turn.number("dealer"),
            scores: turn.numbers("scores"),
            hand: turn.cards("hand"),
            bids: turn.numbers("bids"),
            trump: turn.text("trump").chars().next(),
            trick: turn.cards("trick"),
            played: turn.cards("played"),
            played_by: turn.seats("played_by"),
            trick_winners: turn.seats("trick_winners"),
            legal_bids: if is_bid { turn.numbers("legal") } else { vec![] },
            legal_cards: if is_bid { vec![] } else { turn.cards("legal") },
        }
    }
}

/// The MINSTD generator, since the standard library has none. Use it, and seeded games repeat.
pub struct Rng(u64);

impl Rng {
    fn new(seed: usize) -> Rng {
        Rng(seed as u64 % 2147483646 + 1)
    }

    /// A whole number from 0 to `limit - 1`.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 as usize % limit
    }

    pub fn choice<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

thread_local! {
    /// The values that the arena gave.
    static SETTINGS: RefCell<Option<Message>> = RefCell::new(None);
    static IS_LISTING: Cell<bool> = Cell::new(false);
}

/// The types that a setting may have.
pub trait Setting: FromStr + fmt::Display {
    const KIND: &'static str;
}
impl Setting for i32 {
    const KIND: &'static str = "int";
}
impl Setting for f64 {
    const KIND: &'static str = "float";
}
impl Setting for bool {
    const KIND: &'static str = "bool";
}
impl Setting for String {
    const KIND: &'static str = "text";
}

/// A value that `mybot:name=value` and `pitch tune` can change. Call it where you make your bot.
pub fn setting<T: Setting>(name: &str, usual: T) -> T {
    if IS_LISTING.with(Cell::get) {
        println!("\nsetting {name} {} {usual}", T::KIND);
    }
    SETTINGS.with(|settings| {
        let settings = settings.borrow();
        match settings.as_ref().expect("call setting() in the closure that you give to run()").text(name) {
            "" => usual,
            text => text.parse().ok().expect("the arena checks each value"),
        }
    })
}

/// One instance plays one seat of one game. Write `bid` and `play`; the rest is optional.
pub trait Bot {
    fn bid(&mut self, view: &View) -> i32;
    fn play(&mut self, view: &View) -> Card;
    fn hand_over(&mut self, _message: &Message) {}
    fn game_over(&mut self, _message: &Message) {}
}

pub fn run<B: Bot>(new_bot: impl Fn(Rng) -> B) {
    // In one stream with the moves, what eprintln! prints shows beside its own move.
    #[cfg(unix)]
    unsafe {
        extern "C" {
            fn dup2(from: i32, to: i32) -> i32;
        }
        dup2(1, 2);
    }
    let mut bots: HashMap<String, B> = HashMap::new();
    let mut rules = Message(String::new());
    SETTINGS.with(|settings| settings.replace(Some(Message(String::new()))));
    for line in io::stdin().lock().lines() {
        let message = Message(line.unwrap());
        let game = message.text("game").to_string();
        match message.kind() {
            "rules" => rules = message,
            "settings" => drop(SETTINGS.with(|settings| settings.replace(Some(message)))),
            "list_settings" => {
                IS_LISTING.with(|is_listing| is_listing.set(true));
                new_bot(Rng::new(0));
            }
            kind @ ("bid" | "play") => {
                let bot = bots.entry(game).or_insert_with(|| new_bot(Rng::new(message.number("seed"))));
                let view = View::new(&message, &rules);
                let chosen = match kind {
                    "bid" => bot.bid(&view).to_string(),
                    _ => bot.play(&view).to_string(),
                };
                // The first newline ends any line that the bot has left unfinished. The last one flushes.
                let answer = format!("\nmove {} {chosen}\n", message.text("turn"));
                print!("{answer}");
            }
            "hand_over" => {
                if let Some(bot) = bots.get_mut(&game) {
                    bot.hand_over(&message);
                }
            }
            "game_over" => {
                if let Some(mut bot) = bots.remove(&game) {
                    bot.game_over(&message);
                }
            }
            _ => {}
        }
    }
}

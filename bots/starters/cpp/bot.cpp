// An Auction Pitch bot. Each game gets its own instance. pitch.hpp lists what a view holds.
#include <algorithm>
#include <vector>

#include "pitch.hpp"

using namespace pitch;

// A guess at the points that this hand takes with that suit as trump.
int worth(const std::vector<Card>& hand, char suit) {
    int length = 0;
    bool has_high = false;
    for (Card card : hand) {
        if (card.suit != suit) continue;
        length++;
        if (card.rank >= KING) has_high = true;
    }
    return has_high + (length >= 3);
}

char best_suit(const std::vector<Card>& hand) {
    char best = hand.front().suit;
    for (Card card : hand) {
        if (worth(hand, card.suit) > worth(hand, best)) best = card.suit;
    }
    return best;
}

class MyBot : public Bot {
public:
    // A setting: points to add to each bid. Try `pitch match mybot:nerve=1`, or `pitch tune`.
    int nerve = setting("nerve", 0);

    int bid(const View& view) override {
        int points = worth(view.hand, best_suit(view.hand)) + nerve;
        bool is_legal = std::count(view.legal_bids.begin(), view.legal_bids.end(), points) > 0;
        // The first legal bid is PASS, unless the rules force the dealer to bid.
        return is_legal && points != PASS ? points : view.legal_bids.front();
    }

    Card play(const View& view) override {
        // Hands and legal moves are sorted, lowest first.
        if (!view.trump) {  // we won the bid, and our first card names trump
            char suit = best_suit(view.hand);
            auto is_trump = [&](Card card) { return card.suit == suit; };
            return *std::find_if(view.hand.rbegin(), view.hand.rend(), is_trump);
        }
        // Your turn: view.trick holds the cards on the table.
        return view.legal_cards[rng() % view.legal_cards.size()];
    }
};

int main() { run<MyBot>(); }

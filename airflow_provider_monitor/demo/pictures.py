"""Draws a view of the harbour town for any picture name."""

from random import Random

_WIDTH, _HEIGHT, _SHORE = 960, 540, 400
_LIGHTS = (  # sky, sun, hills, sea
    ("#cfe3ee", "#fff6d6", "#8fae9b", "#3f7391"),
    ("#f6d9b8", "#f2994a", "#b08f86", "#56708a"),
    ("#2c3e5c", "#f4f1de", "#3f5573", "#1b2a41"),
    ("#dfe5e6", "#fafafa", "#9aa9a6", "#62838c"),
    ("#efc7c2", "#fff1e0", "#94809b", "#4f5d85"),
)
_WALLS = ("#f4efe4", "#e3b04b", "#c4573f", "#7fa6b5", "#e8d3b0", "#6d8b74")


def draw(name: str) -> str:
    random = Random(name)
    sky, sun, hills, sea = random.choice(_LIGHTS)
    left, middle, right = (random.randint(150, 330) for _ in range(3))
    first_house = random.randint(-40, 380)
    shapes = [
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="{sky}"/>',
        f'<circle cx="{random.randint(100, 860)}" cy="{random.randint(70, 170)}" r="46" fill="{sun}"/>',
        f'<path d="M0 {left}Q240 {left - 70} 480 {middle}T{_WIDTH} {right}V{_SHORE}H0z" fill="{hills}"/>',
        *(_house(first_house + 74 * n, random) for n in range(random.randint(4, 9))),
        f'<rect y="{_SHORE}" width="{_WIDTH}" height="{_HEIGHT - _SHORE}" fill="{sea}"/>',
        *(_boat(x, random) for x in random.sample(range(40, 880, 140), random.randint(1, 3))),
    ]
    size = f'width="{_WIDTH}" height="{_HEIGHT}" viewBox="0 0 {_WIDTH} {_HEIGHT}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(shapes)}</svg>'


def _house(x: int, random: Random) -> str:
    top = _SHORE - random.randint(70, 150)
    return (
        f'<path d="M{x} {top}h70V{_SHORE}h-70z" fill="{random.choice(_WALLS)}"/>'
        f'<path d="M{x - 3} {top}l38-30 38 30z" fill="#5b4643"/>'
        f'<path d="M{x + 13} {top + 18}h14v20h-14zm30 0h14v20h-14z" fill="#34424f"/>'
    )


def _boat(x: int, random: Random) -> str:
    deck = random.randint(440, 505)
    return (
        f'<path d="M{x} {deck}h90l-16 18h-60z" fill="{random.choice(_WALLS)}"/>'
        f'<path d="M{x + 42} {deck - 5}v-80l42 80zm-5 0v-58l-30 58z" fill="#fdfcf8"/>'
    )

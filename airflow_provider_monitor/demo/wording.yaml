# The words of the demo newspaper. {place}, {n} and {weekday} differ from story to story.
# Keep 23 places, 7 topics a desk and 2 titles a topic: lengths with no common factor keep titles distinct.
places: [Gullhaven, Tern Quay, Old Ropewalk, Saltmarsh, Kiln Hill, Northgate, Eel Bridge, Coopers Green,
  Lantern Point, Westferry, Miller’s Cross, Shingle Bay, Upper Selwen, Heron Park, Tollhouse, Capstan Row,
  Orchard End, Signal Hill, Cockle Sands, Abbey Fields, Dyers Wharf, Larkrise, Beacon Head]
captions:
  - "{scene} in {place}, early on {weekday}."
  - The first visitors reach {place} as the mist lifts off the water.
  - Neighbours stop to compare notes on the quayside at {place}.
  - Volunteers in {place} carry the last of {n} crates up from the slipway.
  - The rooftops of {place}, seen from the deck of the midday ferry.
  - Lamps come on along the front at {place} at the end of a long {weekday}.
endings:
  - The Courier will follow the story, and readers in {place} are welcome to write to the news desk with what they have seen.
  - More details are expected within a fortnight, and will be pinned up in the entrance of the {place} library.
  - An open meeting is planned at the {place} community hall next month. Nobody needs to book, and the tea is free.
desks:
  local:
    byline: Harbour Desk
    background:
      - About four thousand people live in and around {place}, a number that nearly doubles in August, when the holiday flats fill up.
      - The residents’ association gave the news a careful welcome. “We have heard promises before, so we shall be counting,” its secretary said.
      - Opposition councillors do not dispute the need, but have asked why {place} had to wait through three budgets for a decision.
      - The money comes from the coastal towns fund, which must be spent by the end of next year or be handed back to the province.
    topics:
      - titles: ["Sea wall at {place} to be raised by {n} centimetres", "{place} wins its fight for a sea wall {n} centimetres higher"]
        standfirst: Work starts after the spring tides, and the promenade stays open.
        scene: Waves against the old sea wall
        body:
          - The sea wall at {place} will be raised by {n} centimetres, the council agreed on {weekday}, after a winter in which the tide twice reached the doors of the shops behind it.
          - Engineers will reuse the granite coping and build in short stretches, so that no part of the front is left open overnight. “The sea does not keep office hours,” the site manager said.
      - titles: ["Volunteers plant {n} pear trees in {place}", "Old car park in {place} becomes an orchard of {n} trees"]
        standfirst: The first fruit is four years away, and anybody may pick it.
        scene: Saplings waiting to go into the ground
        body:
          - Volunteers planted {n} pear trees in {place} on {weekday}, on ground that was a car park until the tarmac was lifted in the autumn.
          - The saplings were grafted from a single tree in the abbey garden, thought to be the last of its kind. Each has been adopted by a household that has promised to water it for three summers.
      - titles: ["Night ferry to {place} returns for {n} days", "{place} gets its late boat back in {n}-day trial"]
        standfirst: Shift workers have had to take the long road round the estuary.
        scene: The ferry at its moorings
        body:
          - A late ferry will call at {place} again for a trial of {n} days, the harbour board said on {weekday}, ending a detour that has cost night staff at the hospital an hour each way.
          - The boat will leave at a quarter to midnight and carry bicycles free. It will stay in the timetable if it averages twenty passengers a crossing.
      - titles: ["Burst main leaves {n} homes dry in {place}", "Water tankers sent to {n} households in {place}"]
        standfirst: The pipe was laid before the street had electric light.
        scene: A repair crew beside the broken main
        body:
          - A cast-iron water main split under the high street in {place} on {weekday}, cutting off {n} homes and sending a stream down the chapel steps.
          - Crews closed the valve within the hour and parked two tankers by the school. The bakery, which had filled its vats the night before, opened as usual and made coffee for the queue.
      - titles: ["Library book comes home to {place} after {n} years", "{place} library waives fine on atlas {n} years overdue"]
        standfirst: It was found in a loft, with a bus ticket marking the page.
        scene: The reading room’s bay window
        body:
          - An atlas borrowed {n} years ago was handed in at the {place} library on {weekday} by a family who came across it while clearing a loft.
          - The librarian said that it was in good order, although several of its countries no longer exist. It will spend a month in a glass case before going back on the shelf.
      - titles: ["Wardens count {n} seals off {place}", "Record {n} seals haul out near {place}"]
        standfirst: Walkers are asked to keep dogs on the lead until March.
        scene: Seals resting on the sandbank
        body:
          - Wardens counted {n} grey seals on the sandbanks off {place} on {weekday}, the most that the survey has ever found on that stretch of coast.
          - They put the rise down to cleaner water and the return of sand eels. A pup alone on the beach is usually just waiting for its mother, they said, and should be left in peace.
      - titles: ["{place} school finds room for {n} more pupils", "New classrooms add {n} school places in {place}"]
        standfirst: Lessons in the dining hall should end by September.
        scene: The new wing of the primary school
        body:
          - The primary school in {place} will take {n} more pupils from September, after governors approved a timber extension on {weekday}.
          - Two classes have been sharing the dining hall, and pack up each morning when the tables are laid. The children were asked what the new rooms needed, and voted for low windows.
  business:
    byline: Business Desk
    background:
      - The chamber of commerce says that orders along the estuary have risen for three quarters in a row, although few firms feel able to raise their prices.
      - Rents for workshops in {place} are still a third below those in the provincial capital, and the agents have nothing larger than a garage left to let.
      - Skilled hands remain hard to find. The technical college has doubled its evening classes, and has a waiting list for every one of them.
      - A regional bank is providing part of the money. Its branch manager called the plan “modest, costed and overdue”.
    topics:
      - titles: ["{place} boatyard takes on {n} workers", "Electric ferry order brings {n} jobs to {place}"]
        standfirst: The slipway is booked for the next three years.
        scene: A hull taking shape on the slipway
        body:
          - The boatyard at {place} is hiring {n} welders, joiners and electricians, it said on {weekday}, after winning an order for two battery-powered ferries.
          - The yard had lived on repairs for a decade. Its manager said that the first keel would be laid in May, in a shed that has lately been storing caravans.
      - titles: ["Cannery in {place} lifts exports by {n} per cent", "Sardine boom sends {place} exports up {n} per cent"]
        standfirst: Painted tins have turned a cheap supper into a souvenir.
        scene: The cannery’s loading bay
        body:
          - Exports from the {place} cannery rose by {n} per cent last year, according to accounts filed on {weekday}, as delicatessens abroad took to its hand-packed sardines.
          - The recipe has not changed, but the tins have. Since the firm began printing old harbour posters on the lids, some customers have admitted that they never open them.
      - titles: ["Covered market reopens in {place} with {n} stalls", "{n} traders move back into {place} market hall"]
        standfirst: The roof no longer leaks, and rents are frozen for two years.
        scene: Traders setting up under the glass roof
        body:
          - The covered market in {place} reopened on {weekday} with {n} stalls, eighteen months after traders moved out to let the glass roof be replaced.
          - Most of the old names are back, joined by a knife grinder and a café. One pitch will be lent free each week to somebody who has never sold anything before.
      - titles: ["Tidal turbine to power {n} firms in {place}", "{n} {place} businesses sign up for tidal power"]
        standfirst: Members of the cooperative get a fixed price for ten years.
        scene: The turbine’s barge in the channel
        body:
          - A cooperative of {n} firms in {place} signed a contract on {weekday} to buy all the electricity from a turbine moored in the main channel.
          - Unlike the wind, the tide can be looked up years ahead. The ice plant already plans to run its compressors by the tide table, and expects to save a fifth of its bill.
      - titles: ["Rope works closure puts {n} jobs at risk in {place}", "Talks begin over {n} rope-making jobs in {place}"]
        standfirst: Staff have six weeks to put together a bid of their own.
        scene: The gates of the rope works
        body:
          - The owners of the rope works in {place} told its {n} employees on {weekday} that the site will close in the summer unless a buyer comes forward.
          - They blamed the price of fibre and the loss of a large trawler contract. The union believes that theatres and climbing walls could keep half of the machines busy.
      - titles: ["Customs house in {place} to become {n}-room hotel", "{n}-room hotel approved for {place} waterfront"]
        standfirst: The weighing hall will be kept open to the public.
        scene: Scaffolding on the customs house
        body:
          - Planners gave permission on {weekday} for the empty customs house in {place} to be turned into a hotel of {n} rooms.
          - The developer must restore the clock and keep the iron scales in the hall. Breakfast will be served in the bonded store, where seized brandy used to be locked away.
      - titles: ["Oyster growers lease {n} new beds at {place}", "Cleaner water opens {n} oyster beds off {place}"]
        standfirst: The estuary has its best grade since testing began.
        scene: Oyster trestles at low water
        body:
          - Growers took leases on {n} new oyster beds at {place} on {weekday}, after inspectors gave the water there their top grade.
          - The grade means that shellfish can go straight to restaurants without two days in a cleaning tank. The first harvest from the new beds is due in three winters’ time.
  sport:
    byline: Sports Desk
    background:
      - The club is run wholly by volunteers, and pays its way with a raffle, a tea hut and the patience of its treasurer.
      - “Nobody gave us a chance in September, and to be fair we could see why,” the coach said afterwards. “They have earned every bit of this.”
      - A stiff westerly made things awkward all day, and those who came to watch in {place} did so mostly from behind the boathouse.
      - Attention now turns to the county championships, where {place} has not had a finalist since the old grandstand was standing.
    topics:
      - titles: ["{place} crew wins estuary race by {n} seconds", "Rowers from {place} take the cup with {n} seconds to spare"]
        standfirst: A gamble on the inside channel paid off.
        scene: Crews pulling away from the start
        body:
          - The {place} six won the estuary gig race by {n} seconds on {weekday}, having been last at the first buoy.
          - Their cox steered inside the sandbank, where there was barely enough water to float the boat, and found slack tide while the rest of the fleet laboured against the ebb.
      - titles: ["{place} keeper scores from {n} metres", "Wind-blown goal from {n} metres settles {place} derby"]
        standfirst: The clearance bounced once and kept going.
        scene: Supporters along the touchline
        body:
          - A goalkeeper’s clearance from {n} metres gave {place} the only goal of the derby on {weekday}, and lifted the side out of the bottom three.
          - The ball pitched on a frozen patch and cleared the last defender by a yard. The scorer, who had turned round to pick up a water bottle, did not see it go in.
      - titles: ["{n} swimmers brave the bay at {place}", "Cold-water dash draws {n} to {place}"]
        standfirst: The sea was nine degrees, and warmer than the air.
        scene: Swimmers gathering on the slip
        body:
          - A field of {n} swimmers raced round the harbour light at {place} on {weekday}, in the first round of the cold-water league.
          - Wetsuits are allowed but cost a minute’s penalty. Everybody finished, and the lifeboat crew, who had nothing else to do, handed out the soup.
      - titles: ["{place} cyclist cuts {n} seconds from hill record", "Hill climb record falls by {n} seconds at {place}"]
        standfirst: The old mark had stood for a generation.
        scene: The last bend of the hill climb
        body:
          - A postal worker took {n} seconds off the record for the {place} hill climb on {weekday}, riding a road that is part of her daily round.
          - She said that the climb felt easy without the parcels. The timekeepers checked both of their watches before they would chalk the figure on the board.
      - titles: ["{place} juniors win basketball final by {n} points", "{n}-point win gives {place} juniors the title"]
        standfirst: A year ago the team could not find five players.
        scene: The sports hall before the final
        body:
          - The {place} under-sixteens won the district basketball final by {n} points on {weekday}, and so ended their season unbeaten.
          - They pressed from the first whistle and had the game won by half-time. All twelve players scored, the last of them with a free throw after the hooter.
      - titles: ["Fog strands {n} dinghies at {place} regatta", "{place} regatta halted with {n} boats on the water"]
        standfirst: All crews came home safely, guided by a bell.
        scene: Dinghies drifting off the point
        body:
          - Racing was abandoned at the {place} regatta on {weekday} when fog closed over a fleet of {n} dinghies on the second leg.
          - The race officer rang the clubhouse bell until every boat had followed the sound home. The race will be sailed again, to the regret of the crew who believe that they were leading.
      - titles: ["Floodlights bring {n} new members to {place} tennis club", "{place} tennis club signs up {n} in a month"]
        standfirst: Winter evenings are now the busiest time on court.
        scene: The courts under their new lights
        body:
          - The tennis club in {place} has gained {n} members since its floodlights were switched on, the annual meeting heard on {weekday}.
          - The lamps are hooded to spare the neighbours and the bats, and go out at ten sharp. One doubles match has been stopped at match point three weeks running.
  culture:
    byline: Arts Desk
    background:
      - Tickets are sold on a pay-what-you-can basis, which the organisers say brings in slightly more than fixed prices ever did.
      - The project began as a conversation on the ferry, and was planned almost entirely in the back room of a café in {place}.
      - Schools will have the mornings to themselves, and there is to be a quiet hour each week for visitors who prefer one.
      - “People think that you must go to the capital for this sort of thing,” the organiser said. “We would rather the capital came to {place}.”
    topics:
      - titles: ["Choir of {n} fills the {place} lifeboat shed", "{n} voices revive lost sea songs in {place}"]
        standfirst: The tunes were rescued from a pilot’s notebook.
        scene: Singers arriving at the lifeboat shed
        body:
          - A choir of {n} sang in the lifeboat shed at {place} on {weekday}, giving the first performance in living memory of the estuary’s hauling songs.
          - The words survived in a harbour pilot’s notebook, with the tunes marked only as rising or falling lines. The conductor admits to having guessed at the rest.
      - titles: ["{n} glass negatives show {place} as it was", "Attic find in {place} yields {n} early photographs"]
        standfirst: The museum hopes that visitors can name the faces.
        scene: The museum’s front steps
        body:
          - Prints from {n} glass negatives went on show in {place} on {weekday}, a year after they were found wrapped in newspaper above a chemist’s shop.
          - Nobody knows who took them. A pencil hangs beside each picture, so that anybody who recognises a boat, a doorway or a great-grandparent can write on the wall.
      - titles: ["{place} cinema reopens with {n} seats", "Curtain rises again at {n}-seat {place} picture house"]
        standfirst: Neighbours bought the building one share at a time.
        scene: The queue outside the picture house
        body:
          - The picture house in {place} showed its first film in twenty years on {weekday}, to a full house of {n}.
          - Its new owners, most of whom live within earshot, stitched the seats themselves. They have kept the interval, and the tray of ices that goes with it.
      - titles: ["Mural of {n} fish brightens {place} underpass", "Painters put {n} fish on a wall in {place}"]
        standfirst: Every species has been landed at the quay.
        scene: Painters at work on the mural
        body:
          - A mural of {n} life-size fish was unveiled in the {place} underpass on {weekday}, after six weekends of work by students and retired trawler crews.
          - The crews were there to check the fins, and had the gurnard repainted twice. Children have already worn a pale patch on the nose of the conger eel.
      - titles: ["{n}-minute play is staged aboard the {place} ferry", "{place} ferry becomes a theatre for {n} minutes"]
        standfirst: The ending depends on the tide.
        scene: The cast waiting to board
        body:
          - A comedy lasting {n} minutes opened aboard the {place} ferry on {weekday}, with a cast of three and an audience that included several surprised commuters.
          - The last line must be spoken as the ramp comes down, so the actors carry an extra scene for days when the current is against them.
      - titles: ["Lantern parade to light {n} windows in {place}", "{place} prepares {n} lanterns for winter parade"]
        standfirst: This year’s giant is a heron made of willow and paper.
        scene: Willow frames drying in the workshop
        body:
          - Workshops opened in {place} on {weekday} to build the {n} lanterns that will be carried to the water and then hung in windows along the route.
          - The procession will be led by a heron as tall as a house, worked by five people with poles. It has been designed to duck under the railway bridge.
      - titles: ["Book fair brings {n} small publishers to {place}", "{n} presses set out their stalls at {place} book fair"]
        standfirst: Poetry outsold crime for the first time.
        scene: Bookstalls in the net loft
        body:
          - The {place} book fair opened on {weekday} with {n} independent publishers squeezed into a loft where nets were once mended.
          - The morning’s best seller was a pamphlet of poems about the shipping forecast, printed on the spot on a hand press and sold before the ink had dried.

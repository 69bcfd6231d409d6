# News of jobs and trade, from the business pages and from the outlet that reprints them.
query: (jobs OR hiring OR export* OR traders OR "chamber of commerce") NOT title:hotel
sections: [demo/business, echo/news]

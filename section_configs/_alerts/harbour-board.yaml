# A client's alert. Its matches go to alerts/harbour-board under the home folder.
query: "harbour board" OR (ferr* NEAR/10 (night OR late OR battery OR electric))
sites: [demo, echo]

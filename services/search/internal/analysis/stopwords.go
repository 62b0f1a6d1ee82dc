package analysis

import "strings"

// English function words, and what is left of a contraction once it is split at the apostrophe.
// They stay in the index, for phrases and for queries that hold nothing else.
const stopWords = " a about above after again against all also am an and any are aren as at be because been" +
	" before being below between both but by can cannot could couldn d did didn do does doesn doing don" +
	" down during each either few for from further had has hasn have haven having he her here hers" +
	" herself him himself his how however i if in into is isn it its itself just ll m may me might more" +
	" most much must my myself no nor not of off on once only or other ought our ours ourselves out over" +
	" own re s same shall she should shouldn so some such t than that the their theirs them themselves" +
	" then there these they this those through thus to too under until up upon us ve very was wasn we" +
	" were weren what when where whether which while who whom whose why will with within would wouldn" +
	" you your yours yourself yourselves "

// IsStopWord reports whether a folded word says little about a subject.
func IsStopWord(spelling string) bool { return strings.Contains(stopWords, " "+spelling+" ") }

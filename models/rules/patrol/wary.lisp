;;; Add this to guard.lisp: it gives a berth of 3 m to any stranger whom it sees standing close ahead.

(p look-for-loiterer
   =goal> step ready
   ?body> state busy
   ?visual> unknown t
   ?visual-location> - buffer full
   ==>
   +visual-location> relation unknown moving nil < range 9)

(p overlook-passer-by
   =visual-location> moving t
   ==>)

(p overlook-distant-figure
   =visual-location> >= range 9
   ==>)

(p keep-clear
   =goal> step ready waypoint =waypoint speed =speed
   =visual-location> moving nil < range 9
   ?body> state free
   ==>
   =goal> step locating
   +body> isa move to =waypoint aside 3 side right speed =speed within 0.3
   +space> name =waypoint)

(spp keep-clear :u 10)

;;; A manoeuvre, to go with unit.lisp: the leader takes the shortest route to its target, or else to a point.

(p go-to-target
   =goal> role leader task go-to doing nil target =target
   ==>
   =goal> doing go-to aim =target
   +body> isa move to =target)

(p go-to-point
   =goal> role leader task go-to doing nil target nil x =x y =y
   ==>
   =goal> doing go-to
   +body> isa move x =x y =y)

;;; To go with guard.lisp: makes for where the opponent is now. It uses no prediction.

(p give-chase
   =intent> x =x y =y
   ==>
   +body> isa move x =x y =y pace run)

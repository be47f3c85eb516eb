;;; To go with guard.lisp: makes for the target that the opponent is nearest to now. It uses no prediction.

(p cover-nearest-target
   =intent> nearest =target
   ==>
   +body> isa move to =target pace run)

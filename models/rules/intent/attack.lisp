;;; A manoeuvre, to go with unit.lisp: the leader closes to 20 m from its target and fires on it. Without a target it
;;; takes the nearest place of the set `target`.

(p size-up-target
   =goal> role leader task attack doing nil target =target
   ==>
   =goal> doing attack aim =target
   +space> name =target)

(p size-up-nearest
   =goal> role leader task attack doing nil target nil x nil
   ==>
   =goal> doing attack
   +space> kind place type target)

(p attack-point
   =goal> role leader task attack doing nil target nil x =x y =y
   ==>
   =goal> doing attack
   +body> isa move x =x y =y)

(p close-in
   =goal> doing attack
   =space> name =target > range 20
   ==>
   +body> isa move to =target within 19)

(p open-fire
   =goal> doing attack
   =space> name =target <= range 20
   ==>
   +weapon> isa fire at =target mode aimed)

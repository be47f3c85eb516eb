;;; Hunts whoever it has lost from sight or been told of. It walks to the best place to look, and thinks again on
;;; arrival or after some seconds. It closes on any stranger in view. Teammates tell each other where they have seen
;;; someone and where they are going, so several searchers spread out.
;;;
;;; Goal: `pace`, and `patience`, the ticks of the temporal module after which it thinks again (40 is about 5 s).

(clear-all)

(define-model searcher
  (sgp :esc t :time-noise 0.0001 :record-ticks nil)

  (chunk-type hunt step pace patience)
  (define-chunks thinking choosing walking looking closing)
  (goal-focus (isa hunt step thinking pace run patience 40))

  ;; Searching

  (p ask-where-to-look
     =goal> step thinking
     ?belief> lost t
     ==>
     =goal> step choosing
     +belief> kind next-look)

  (p go-and-look
     =goal> step choosing pace =pace
     =belief> name =spot x =x y =y
     ==>
     =goal> step walking
     +body> isa move to =spot pace =pace
     +signal> isa radio message teammate-goal x =x y =y
     +temporal> isa time)

  (p nowhere-to-look
     =goal> step choosing
     ?belief> buffer failure
     ==>
     =goal> step looking
     +body> isa scan arc 360)

  (p think-again
     =goal> step walking patience =patience
     =temporal> >= ticks =patience
     ==>
     =goal> step thinking)

  (p arrive
     =goal> step walking
     ?body> state free
     ==>
     =goal> step looking
     +body> isa turn bearing 180)

  (p move-on
     =goal> step looking
     ?body> state free
     ==>
     =goal> step thinking)

  ;; Finding

  (p notice-stranger
     =goal> - step closing
     ?visual> unknown t
     ?visual-location> - buffer full
     ==>
     +visual-location> relation unknown up t)

  (p close-in
     =goal> pace =pace
     =visual-location> name =who relation unknown up t x =x y =y
     ==>
     =goal> step closing
     +body> isa move to =who pace =pace
     +signal> isa radio message sighting about =who x =x y =y)

  (p overlook-friend
     =visual-location> relation friend
     ==>
     -visual-location>)

  (p lose-sight
     =goal> step closing
     ?visual> unknown nil
     ==>
     =goal> step thinking)

  ;; Listening to teammates. A request would wipe an answer, so none is made while one is awaited.

  (p hear-of-sighting
     =goal> - step choosing
     =inbox> message sighting about =who x =x y =y
     ==>
     =goal> step thinking
     +belief> kind sighting about =who x =x y =y)

  (p hear-of-goal
     =goal> - step choosing
     =inbox> message teammate-goal from =teammate x =x y =y
     ==>
     +belief> kind teammate-goal from =teammate x =x y =y))
